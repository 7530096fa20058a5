#!/bin/sh
/usr/bin/logger --tag slurm-site -- "$@" ${SLURM_JOB_ID:+"$SLURM_JOB_ID"}

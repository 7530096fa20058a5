#!/bin/sh
echo "$SLURM_JOB_ID" >>/run/prolog-ran

slurm_cgroups: false

# The tests copy the tarballs from the image. NVML comes from its stand-in for the CUDA repository.
slurm_build:
  slurm: {path: sources/slurm.tar.bz2}
  pmix: {path: sources/pmix.tar.bz2}
  patches: [site.patch]
  nvml: {repository: "file:///srv/el/cuda", gpg_key: "file:///srv/el/key.asc"}
  rpmbuild_options: [--without debug]

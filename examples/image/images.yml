# Give this beside hosts.yml: ansible-playbook -i hosts.yml -i images.yml hpcops.slurm.image
slurm_image:
  vars:
    ansible_connection: hpcops.slurm.enter
  hosts:
    compute-image:
      ansible_enter_command: docker exec -i compute-image
    login-image:
      ansible_host: /srv/images/login
      slurm_image: {role: login}

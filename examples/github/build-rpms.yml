# Copy this to .github/workflows/ in your site's repository. It needs:
#   requirements.yml              which names hpcops.slurm, for ansible-galaxy
#   the secret RPM_SIGNING_KEY    the output of `gpg --armor --export-secret-keys`, an RSA key with no passphrase
name: Build Slurm RPMs

"on":
  workflow_dispatch:
  push:
    paths: [.github/workflows/build-rpms.yml, patches/**]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        el: [8, 9]
    steps:
      - uses: actions/checkout@v4

      - name: Install Ansible and the collection
        run: |
          pipx install --force ansible-core
          ansible-galaxy collection install -r requirements.yml

      - name: Build
        env:
          RPM_SIGNING_KEY: ${{ secrets.RPM_SIGNING_KEY }}
        run: |
          (umask 077; printenv RPM_SIGNING_KEY >"$RUNNER_TEMP/key.asc")
          cat >inventory.yml <<END
          slurm_builder:
            hosts:
              localhost:
                ansible_connection: local
                ansible_become: false
                slurm_build:
                  slurm: {version: "25.11.6"}
                  container: {engine: docker, image: "rockylinux/rockylinux:${{ matrix.el }}"}
                  directory: $RUNNER_TEMP/build
                  signing_key: $RUNNER_TEMP/key.asc
          END
          ansible-playbook -i inventory.yml hpcops.slurm.build

      - name: Upload the repository
        uses: actions/upload-artifact@v4
        with:
          name: slurm-el${{ matrix.el }}
          path: ${{ runner.temp }}/build/repository
          if-no-files-found: error

      - name: Upload the log of a failed build
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: log-el${{ matrix.el }}
          path: ${{ runner.temp }}/build/logs

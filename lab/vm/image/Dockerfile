ARG BASE
FROM ${BASE}
COPY packages.sh /tmp/
RUN sh /tmp/packages.sh
COPY guest-boot.sh /usr/local/sbin/lab-guest-boot
# The lab starts every host with this program.
COPY emulate.sh /usr/local/sbin/lab-boot

"""A Debian host dressed as Enterprise Linux 9, with rpm and dnf, for testing the RPM path."""

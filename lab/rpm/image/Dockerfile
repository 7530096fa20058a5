ARG BASE
FROM ${BASE}
COPY debian-packages.sh /tmp/
RUN sh /tmp/debian-packages.sh
COPY sources.sh /tmp/
RUN sh /tmp/sources.sh
COPY . /tmp/recipes/
RUN sh /tmp/recipes/quirks.sh && sh /tmp/recipes/distribution.sh && rm -r /tmp/*

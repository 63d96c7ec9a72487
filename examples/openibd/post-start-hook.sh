#!/bin/sh
# For /etc/infiniband/. It must not wait, because pmad starts only after openibd has.
if systemctl --quiet is-enabled pmad.service; then
  systemctl --no-block start pmad.service
fi

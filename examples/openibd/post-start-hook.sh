#!/bin/sh
# For /etc/infiniband/. It must not wait, because pmad starts only after openibd has.
for unit in pmad.service pmad-sweep.service; do
  if systemctl --quiet is-enabled $unit; then systemctl --no-block start $unit; fi
done

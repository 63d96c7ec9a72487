#!/bin/sh
# For /etc/infiniband/. openibd refuses to stop while a process holds a file in /dev/infiniband.
# Only a stop makes systemd close the descriptors that it keeps for pmad; a restart does not.
systemctl stop pmad.service pmad-sweep.service 'pmad-sweep@*.service'

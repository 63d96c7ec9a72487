/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface of /dev/pmad_take_over. Experimental.
 *
 * An open file claims one port, until its last descriptor is closed. It polls
 * as hung up once the port's device has been removed.
 */
#ifndef _UAPI_PMAD_TAKE_OVER_H
#define _UAPI_PMAD_TAKE_OVER_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PMAD_TAKE_OVER_NAME "pmad_take_over"

struct pmad_take_over_port {
	/* Of ibv_get_device_index(): it survives a rename, and not a replug. */
	__u32 device_index;
	__u32 port;
};

struct pmad_take_over_mad {
	__u8 bytes[256];
};

#define PMAD_TAKE_OVER_MAX_SETS 2

struct pmad_take_over_sets {
	/* One whose first byte is zero is unused. */
	struct pmad_take_over_mad mads[PMAD_TAKE_OVER_MAX_SETS];
};

/*
 * PerfMgt Gets and Sets from the wire now go to the agent that is registered
 * on the port, or are dropped if there is none. Claiming the same port again
 * through the same file does nothing.
 *
 * ENODEV	No such device, or it was removed while claimed.
 * EINVAL	No such port, or the file has claimed another.
 * EOPNOTSUPP	The port is Omni-Path, or has no QP1.
 * EBUSY	Another file has claimed the port.
 */
#define PMAD_TAKE_OVER_CLAIM _IOW(0x1b, 0xe0, struct pmad_take_over_port)

/*
 * Gives the driver a PerfMgt Get or Set of version 1, as if it had arrived on
 * the claimed port, and replaces it with the reply. It may wait for firmware.
 * Some RoCE drivers fill in the reply's data and leave its header zero.
 *
 * ENODEV	Nothing is claimed, or the device was removed.
 * EINVAL	Any other MAD.
 * ENOMSG	The driver gave no reply.
 */
#define PMAD_TAKE_OVER_RELAY _IOWR(0x1b, 0xe1, struct pmad_take_over_mad)

/*
 * Keeps PerfMgt Sets of version 1, in place of any earlier ones. The driver
 * gets them when the claim ends, before it answers the wire again. So counters
 * can be reset for a process that was killed.
 *
 * EINVAL	Any other MAD.
 */
#define PMAD_TAKE_OVER_AT_RELEASE _IOW(0x1b, 0xe2, struct pmad_take_over_sets)

#endif

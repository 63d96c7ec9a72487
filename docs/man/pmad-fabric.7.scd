pmad-fabric(7)

# NAME

pmad-fabric - how pmactl reads, audits and records a fabric

# REQUESTS TO ONE PORT

- From a port that requires a GRH, every request has one. The subnet manager supplies a LID's GID.
- A request is sent up to three times within *-t*. Where the target's GID is known, the second has a GRH, in case
  the target requires one.
- After silence, a target given by LID is tried again with its GID, and any target again through umad. So a dead
  port costs up to three timeouts.
- A target given by GUID or GID gets the SL of its path, and any other SL 0, as with *perfquery*. *--sl* overrides
  both.
- SMPs go by directed route where the target was named, or does not answer by LID, which an XDR node need not.

# CHANGES BETWEEN TWO READINGS

*watch* and *sweep* count too little when in doubt.

An error counter reads 1000, then 3
	Counted: 3, since it was reset.

1000, 0, and 1001 at the next reading or within a second
	Counted: 1.

A traffic counter or PortXmitWait falls by less than half, or to more than a link could have carried since
	Counted: nothing.

A counter stays at its maximum
	Counted: nothing; its rate is *-*.

In *watch*, another agent answers, or pmad's totals have begun again
	Counted: nothing; a line says so.

# A ROUND OF A SWEEP

Each round discovers the subnet anew, by directed route, so new nodes appear and ports are known by GUID, not by
LID. After reading, it asks the nodes for their LIDs again. If one has changed, the round starts again, once. A
switch counts a packet to a LID without a route as an error, so the sweep sends only to ports that a chain of active
links leads to.

On a multi-plane host, discovery starts from the first port that is up on the SMI device with the port's GUID.

# LOAD ON THE FABRIC

Each round asks the subnet administrator for the SLs of all paths, in one table, because with QoS-aware routing the
wrong SL can deadlock. Where none answers, that costs at most one timeout, and the sweep keeps the SLs of its last
round, or else uses SL 0. *--skip-sl* and *--sl* do not ask.

Discovery keeps 4 SMPs in flight, all by directed route. It follows a cable between switches from one end, and does
not ask the other end for PortInfo if the link is active at the best rate that the first end allows. So of two
switches with one GUID, the second is found only if both have a cable to a switch on some port with the same number.

After a timeout on one port, an agent that still answers ClassPortInfo is asked again, and then about its other
ports. Reading keeps 64 requests in flight, and at most 4 to one node. A request that is 100 ms overdue leaves its
window, up to 384 in all, so dead agents cost one timeout together. The sweep follows redirects, and without
*--agent pmad* it sees what stock programs see.

A table of one round asks for traffic only where errors are above their limit. A switch is first asked for its sum
over all ports, if it announces one; when that shows no errors, its ports are not asked for theirs.

Reports are written as they are made. A test on ibsim holds 70,002 ports to 150 MB, and _performance.md_ has the
figures.

# DETAIL AND FEC COUNTERS

A port with receive or relay errors is also asked for PortRcvErrorDetails, and one with discards for
PortXmitDiscardDetails.

On a link with FEC, errors show first in PortExtendedSpeedsCounters. So each port whose PMA announces RS-FEC
counters is asked for it, in one request, and so is any port of FDR or faster that has bit errors. *--no-fec* leaves
it out. It has two layouts, and only where it shows errors is the port asked for its FEC mode. Modes 2 to 4 have the
RS layout; that includes low-latency RS, which *perfquery -T* decodes as plain.

An agent that ignores a question that it did not announce costs 50 ms a port. One that answers them with
PortCounters, as mlx5's driver does, is found out by comparing the two, and gives no details.

# CONGESTION

PortXmitWait counts ticks. NVIDIA documents them for these switches, where one tick is the time that it takes to
send:

SwitchX, Switch-IB, Switch-IB 2
	32 bytes on each lane.

Quantum, Quantum-2, Quantum-3
	8 bytes on the port.

# THE PHYSICAL LAYER

*lib/mad/access\_register.cpp* in the source builds every request. From an active port all are Gets in vendor class
0x0A, and none sets PPCNT's clear bit.

. A device is asked only if its NodeInfo names vendor 0x0002C9 and discovery has just seen its LID.
. GeneralInfo (attribute 0x0017) must announce register access.
. AccessRegisterGMP (0x0051) then reads the first 220 bytes of these registers, one request at a time to a device.

PCAM
	Which error counters the chip has.

PLIB
	A switch's own number for each InfiniBand port.

PDDR, pages 0, 1, 3 and 6
	State and FEC; diagnosis; module; last link-down.

PPCR
	With *--plane*, how many planes an adapter's port has.

PMLP
	Which of the module's lanes are the port's.

PPCNT, groups 0x16, 0x22 and 0x23; PPHCR
	Bit errors; retransmission; the FEC histogram and its bins.

From a port that is not active, PLIB, PPCR, PDDR, PMLP and MCIA (the module's memory) are read with SMP 0xFF52. As
in mstflint, that is a Set whose operation is a read.

The layouts are from mstflint's register tables. Links to a switch's aggregation node have no cable and are left
out.

## A local port that is not active

A port that is not active takes only SMPs by directed route, which hold 44 bytes of a register. So there are no
error rates, the diagnosis is cut after 24 characters, and the serial number and optics come from the module's own
memory. *-y* gives the M\_Key. Whether all firmware serves a shortened PDDR is not known; *mlxlink* reads a local
port over PCI instead.

## Timeouts

A module may take five times *--timeout*, and so may the request after a slow one. A request that is not answered
costs only its own register. A device is given up if it does not answer the first request, or once its silence and
"busy" have added up to 30 timeouts. Devices are asked side by side, so the silent ones share their timeout;
hundreds of them take longer, because the requests in flight are limited.

# THE AUDIT

Routes are followed between hosts, to each LID of a port. Aggregation nodes are not hosts. The subnet manager's own
port is always a full member of the default partition, so it does not count as a host's partner there. Over eight
ports with one cause share a row.

Credit loops are first looked for as if there were one VL. If there is a cycle, the audit asks the subnet
administrator for the SL of each path on it, and reads the VLs along those paths. So lash, dfsssp and torus-2QoS
pass. The cycle is unknown if those answers do not come. Of over 20,000 such paths, it asks only for those of the
shortest cycle, which is then a fault or unknown.

# THE RECORDER'S ROUTES

Forwarding tables are read in full when the recorder starts and when a link or a LID has changed. A quiet round
reads a 32nd of each table, and reads the rest if that part has changed. It does the same with the hosts' P\_Keys.
So a change to a few entries, with no change of a link, can be dated up to 32 rounds late. The SMPs keep to the
sweep's limit of 4 in flight.

# THE RECORDER'S CLOCK

The recorder logs each step of its clock by 5 s or more. A job that falls in doubtful time is unknown, unless it has
a fault.

The clock goes forward
	The time that it skipped is not recorded.

The clock leaps ahead by over an hour
	The rounds keep the earlier time for an hour, in case the clock returns. If it does not, they are dated anew and in
	doubt. A recorder in its first hour follows the clock at once.

The clock is set wrong, and then right
	The rounds in between get their true dates, and are in doubt. One recorder must see both steps within a day, or
	within a week if the error is over an hour. A clock that was ahead by over an hour, for less than a day, is also
	corrected after a restart.

The clock goes back in a record's first hour
	All rounds are dated anew.

The clock goes back at any other time
	Earlier rounds keep their dates. New ones follow them at half the clock's pace, and all time is in doubt until the
	clock has caught up. If that would take too long, move the file away.

A small step that comes while no recorder runs is noticed only if the clock is then behind the last round.

# SEE ALSO

*pmactl*(8), *pmad-files*(5), *pmad-protocol*(7)

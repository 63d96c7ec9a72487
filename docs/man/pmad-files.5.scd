pmad-files(5)

# NAME

pmad-files - the files that pmad and pmactl read and keep

# DESCRIPTION

The first sections describe what you give to *pmactl*: a cabling plan, a list of hosts, a baseline, keys, names and
ibdiag.conf. The rest describe what the programs write. The configuration is in *pmad.toml*(5).

# A CABLING PLAN

*sweep --plan* takes the output of *ibnetdiscover*(8), a saved sweep, or a table. A table has a row for each cable,
with either end first. It is CSV in UTF-8, separated by commas, semicolons, tabs or vertical bars.

## Columns

Columns are found by their headings, in any order and letter case. A title may stand above them, and other columns
are ignored.

Node
	Headings: Node, Device, Host, Switch, Name, Side.++
	Values: A switch, a host, or a host and its adapter: *gpu017 mlx5\_0*.

Port
	Headings: Port, Interface, Termination.++
	Values: On a switch *3*, *P3*, *IB1/3*, or cage and port, *2/1*. On a host *1*, *mlx5\_0*, *mlx5\_0/1*, *ib0* or
	nothing.

Adapter, optional
	Headings: HCA, Adapter, NIC.++
	Values: *mlx5\_0*.

GUID, optional
	Headings: GUID.++
	Values: The node's or the port's. It may stand in for the name.

Rate, optional
	Headings: Rate or Speed, and Width.++
	Values: *4X HDR*, *HDR* (four lanes), *HDR100*, *200* or *200 Gb/s*.

A heading says which end it is about with A and B, 1 and 2, From and To, Source and Destination, Local and Remote,
Peer, or Host and Switch. Where headings simply repeat, as in UFM's sheets, the first Port goes with the first Name.

## Rows that are not plain cables

One end only, such as a spare port
	It is counted in the summary, and stderr names its line. *-*, *?*, *n/a*, *TBD*, *spare*, *none* and the like are
	no nodes, unless the fabric has one of that name.

A comment, which begins with *#*; a remark such as *Rack A2*; a Total; Status Decommissioning
	It is left out. stderr names the remarks, and the comments that have the form of a cable.

Power, consoles and Ethernet, known by their type or by a port such as *eth0* or *bmc*
	It is left out, and counted on stderr.

A row that is typed with another of the four separators
	It is read.

## Errors and limits

What cannot be right stops the sweep with the line and the cause: a port with two cables, a port that the switch
does not have, a rate that is none, a ditto mark for a value, or a row that ends before both ends' columns. So does
a stray quote that would make one cell of several rows; a note in quotes may take several lines. A plan may have 64
MiB and 262,144 cables, and a name 256 bytes.

## How nodes are found

. *By name*, so a host or switch that was replaced is no fault. The name is that of the node name map, or else the
  node's description. Letter case and a host's domain do not matter, and *leaf3* finds *MF0;leaf3:MQM9700/U1*. When
  an adapter is missing, the kernel gives its name to the next one; those that follow it are then found by GUID or
  place.
. *By GUID*, if the plan has one and the name is missing, shared or not in the fabric.
. *By place.* An adapter that its host has not named yet is taken for the planned one. A switch is known by most of
  its cables if it has no name, or by at least three if it has another. A line on stderr says so.

The fabric does not show names such as *ib0*, nor which of several adapters is a host's port 2. Such a label is
taken to mean the adapter that it leads to on most hosts of the kind, and on at least three. So rails that are
crossed on one host are found, but not rails that are crossed on all of them. With fewer hosts, any adapter of the
right host passes, and a line on stderr says so. Name the adapters to have them checked in full.

A switch's Aggregation Node, for SHARP, has no cable and is ignored.

## The sweep's own table

*--csv* gives a row for each cable that has a finding, and with *--all* for every cable.

*node\_a*, *port\_a*, *guid\_a*, and the same for *b*
	The ends, with the nodes' GUIDs.

*rate*, *state*
	Such as *4X NDR* and *active*; empty if unknown.

*finding*, *severity*, *causes*
	As in the sweep's text. Each link of an outage has a row.

A cell that begins with *=*, *+*, *-*, *@* or *'* gets an apostrophe before it, so that a spreadsheet takes it for
text. *--plan* removes that again.

# A LIST OF HOSTS

*sweep --hosts* takes addresses, host names, CIDR ranges and host lists such as *gpu[001-004]*. The file may have
the form of /etc/hosts, or of a host file for MPI.

- A range has at most 65,536 addresses, and the list 262,144 in 16 MiB. The first and last of an IPv4 range are left
  out, unless it is a /31 or /32.
- Names are looked up in each round. A host is known by its name, so it keeps its baseline when its address changes.
- An address with names after it is one host, with the first name. Such lines for loopback and multicast are passed
  over, and a name's second address is a host of its own.
- Each host is asked through the port that the route picks, or through *-C*. Neighbours are looked up side by side,
  so silent hosts cost one timeout for each local port, and at least the kernel's second.

# A BASELINE OR A CACHE

A file for *--since* may have 512 MiB. If it has several rounds, the last is used. A baseline is refused, with exit
status 1, if the ports that it shares with the fabric are less than a tenth of its own and less than a tenth of the
fabric's.

A cache for *--load-cache* may have 1,000,000 ports in 256 MiB. One that was written while a node ignored PortInfo
is read too.

# KEYS

These are the subnet manager's files, in /var/cache/opensm or in $OSM\_CACHE\_DIR.

*guid2mkey*
	Flag: *--m-keys*.++
	Each line has a port GUID and its M\_Key: *0x0002c90300a1b2c1 0x00000000000001a7*.

*neighbors*
	Flag: *--neighbors*.++
	Each line has the port GUID and number of both ends of a cable: *0x0002c90300a1b2c1:1 0x0002c90300d4e5f0:17*.

*guid2pmkey*
	Flag: *--pm-keys*.++
	Each line has a port GUID and its PM key, for the counters.

*guid2vskey*
	Flag: *--vs-keys*.++
	Each line has a port GUID and its VS key, for the physical layer.

## Which key is used

- With *-y*, or *m\_key* in ibdiag.conf, the default *guid2mkey* is not read. That key is then for the ports that
  *--m-keys* lacks.
- A key of 0 is no key. A file of zeros, as OpenSM writes for a fabric without keys, changes nothing.
- A node tells its GUID only to someone who has its key. So discovery looks the cable up in *neighbors*, or else in
  the round before, the baseline or the cache. For a target given by LID, the subnet administrator gives the GUID,
  or else discovery does.
- A cable has one key, and no other is tried. A node that stays silent costs three violations for each of its cables
  in each round, and stderr names the likely cause.
- A sweep that repeats reads a file again when it has changed. *watch* keeps the key that it began with.
- A fault in a named file is an error. One in a default file, or in a later version of any, is a warning, and the
  keys stay as they were. A default file that you may not read is mentioned only when a node is silent. A file may
  have 64 MiB.

## Sources

No key has been tried on hardware. This is how each fact is known.

The folder, the formats of *guid2mkey* and *neighbors*, and finding a key through *neighbors*
	OpenSM's source: *osm\_db\_files.c*, *osm\_db\_pack.c* and *osm\_req.c*.

The protection levels, and the trap
	A manual only: opensm(8).

NVIDIA's subnet manager can give each port its own M\_Key
	A manual only: *m\_key\_per\_port* in UFM's.

The name *guid2pmkey*
	ibdiagnet's manual, and its header of file names.

The format of *guid2pmkey*, the PM key's place in bytes 24 to 31 of a request, and silence without it
	*Inferred* from the other keys. No source or manual was found that says so.

# THE NODE NAME MAP

Nodes are named by *--node-name-map*, by default */etc/rdma/ib-node-name-map*, and else by their descriptions. A
line with a GUID alone is passed over. As in infiniband-diags, a GUID without *0x* is not hexadecimal, and of two
names for one GUID the first counts; both give a warning. A fault in the default file is a warning, and the file is
then not used.

# IBDIAG.CONF

*pmactl* takes its defaults from */etc/infiniband-diags/ibdiag.conf*, or from the file that *-z* names, so it
reaches the same fabric as the stock programs. A flag overrides the file.

*CA*, *Port*
	As *-C* and *-P*, for commands that send. They do not apply to RoCE addresses, or to *check*, *events* and *doctor*
	without a target.

*timeout*
	Milliseconds for each of three attempts, so *timeout=50* is *-t 150*.

*m\_key*
	As *-y*.

*sa\_key*
	Sent with each request to the subnet administrator.

*MLX\_EPI*
	*false* leaves out the vendor's attribute that tells FDR10 from QDR.

Spaces around *=* and a comment after the value are allowed, and other keys are ignored. A value that cannot be used
is an error that names its line. A default file that the user may not read gives a warning. The limit is 1 MiB.

# A SAVED SWEEP

*sweep --save* writes this file. Each line is one JSON object. A file that is cut short, is of another kind or has a
newer version is refused, with exit status 1. The limits are 512 MiB and 1,000,000 ports.

The first line
	*format*, *version* (1), *time* in milliseconds since 1970, and the names of the *counters*.

*node*
	A node, before its first use. Other lines name it by its place among these, from 0.

*port*
	Its link, far end, settings, subnet manager, counters and physical layer, or its *error*. A counter that is absent
	is null.

*verdict*, *table*
	A host's findings; a switch's forwarding table, in blocks of 64 LIDs.

*end*
	The number of lines before it.

Other times are nanoseconds before *time*. An empty or false field is left out. In text, the backslash and bytes
that are not printable UTF-8 are written as *\\xNN*.

# THE RECORD

The recorder keeps the SQLite database /var/lib/pmad-sweep/fabric.db. *user\_version* is the format's version, which
is 5. An older file is read as it is, and the recorder upgrades it. Times are milliseconds since 1970. A change
happened after *after*, and was seen at *seen*.

*watched*
	A row for each stretch of recorded time.

*nodes*, *ports*
	A row for each name that a node had; for each port, with its GUID and the *id* that other tables use.

*links*
	A row for each change of a port's state, far end, rate or LID.

*planned*
	A row for each cable of the plan, from *since* to *until*. A node's GUID is 0 if only its name is known.

*counts*, *counters*
	A row for each rise of a counter in the *span* before *seen*; for each counter's name.

*restarts*
	A row for each time that a port's counters began again from zero.

*congestion*
	A row for each stretch in which a port waited much.

*routes*, *reroutes*
	A row for each version of a block of 64 LIDs in a switch's table; for each round in which tables changed.

*modules*
	A row for each reading of the physical layer with another serial number, a threefold change of the raw error rate,
	or a value near a limit, and the reading after that.

*measurements*
	A row for each such value of a reading in *modules*, and for its raw error rate.

*subnet*
	A row for each change of the subnet manager or the LMC.

*subnet\_findings*
	A row for each change of what was found of the managers, routes and partitions, with all those findings as JSON.

*listed\_hosts*, *host\_findings*
	A row for each entry of a list of RoCE hosts; for each finding that its host gave, as JSON.

*faults*
	A row for each fault that the recorder has followed, from *since* until it was *closed*.

*comments*
	A row for each ack, downtime or resolve. It is dropped with the history of its time, unless it says that a rate is
	right.

*coverage*
	One row, with the subnet's name, and how much the last round could judge.

*readings*, *progress*, *to\_forget*
	What the next round must know.

# A HOST'S MEMORY

*pmad* keeps events, and what is expected of each port, in the SQLite database /var/lib/pmad/memory.db.

The table *ports* has each port's *id*, *name* and, as JSON, its *state*. The table *events* has *port*, *kind*,
*counter*, *first\_ns*, *last\_ns*, *count*, *unwatched* and *detail*; rows of the kind *condition* are the changes
of state. Times are Unix nanoseconds, as far as the clock was right at each boot.

Events stay for *history\_days*, 90 by default. The time for which the host was stopped adds at most an hour to
their age, for each stop. A thread of its own writes each event to the disk at once, or every 5 s in a storm. It
also writes after a *check* whose *--since* is *0s* or a point in time, so that a job's start and end outlast a
crash. Otherwise it writes once a minute.

Each kind and counter of a port keeps 1,024 entries of its own, so no storm can push out a flap. Beyond that, the
neighbours that are closest for their age merge. A window's sum is exact unless it begins inside a merged entry;
then it is too low, by at most 2% in the test of a week's unbroken storm. One that ends inside a merged entry is
unknown if that entry could fail it. A port also keeps its last 1,024 changes of state, and its history begins with
the oldest of them. So an InfiniBand port takes less than 12 MB of the disk whatever happens to it. One that had
flapped 512 times and had two full series of errors took 580 kB.

# THE STATE FILE

Totals and baselines survive a restart and *kill -9*, for one boot. They are written before they are shown, without
fsync, to *GUID-PORT.state* under *--state-dir*: in place where a write within one page does it, and otherwise by
rename.

```
pmad-state 2
boot 11111111-2222-3333-4444-555555555555
port 0x0200000000010201 1 0x000000000000000a
totals 0x0000000000001234 counters 60
SymbolErrorCounter 1 0 100 10 0 0 0
...
hw/out_of_buffer 4294967299 3
checksum 0x...
```

*port*
	The GUID, the port's number, and a hash of the device's place on its bus, or of the network interface of an *rxe*
	link.

*totals*
	Their identity, their source, and the time of writing, in seconds of the boot.

*manager*
	*1* if a PerfMgr has read the port since the last gap in the registration; otherwise the line is absent.

A counter
	Whether it is known, whether its source is wide, its total, its last reading, the two baselines, and what was
	counted ahead of a source that stepped back.

*hw/NAME*
	The total and the last reading.

*checksum*
	64-bit FNV-1a of the other lines.

Lines are found by name, and unknown ones are skipped. Version 1 has no hash, no *totals*, no last column and no
*hw/* lines, and is read whole. A device that shares its GUID with another uses *GUID-PORT-HASH.state*, and ignores
a file of version 1, which both may have written.

A file of another boot is ignored. One with bad content, or over 64 KiB, is renamed to *.damaged* with a message.
One that cannot be opened is left as it is and tried again, and until then the port gives no counters. If writing
fails, pmad answers anyway and says so in status.

# SEE ALSO

*pmad*(8), *pmactl*(8), *pmad.toml*(5), *pmad-json*(5), *pmad-fabric*(7)

pmad-json(5)

# NAME

pmad-json - the JSON that pmactl prints, and the messages of pmad's control socket

# CHECK

*check --json* prints one object.

*status*
	*healthy*, *warning*, *unknown* or *unhealthy*.

*summary*
	The line that *check* prints without *--json*.

*daemon*
	False if no daemon answered, so that only the present state and rate were judged.

*since*, *until*
	The window, in Unix seconds.

*findings*, *notes*
	What decides the status, worst first, and what does not.

*ports*
	Each has *port* and *link*, and with a daemon its *link\_downs* and *errors* in the window. *model* is the adapter's.
	*setup* has those of *mtu*, *ipv4\_gid*, *ipv6\_gid*, *gids*, *pfc*, *trust*, *fec*, *firmware* and *pcie* that are known, as text.
	*not\_available* lists the Ethernet counts that a RoCE port lacks.

# FINDINGS

*check --json* has them in *findings* and *notes*, and *sweep --json* in the *findings* of each row.

*kind*
	One of the KINDS OF FINDING below.

*severity*, *status*
	*severity* is *fault*, *unknown*, *warning* or *note*. *status* says the same as *unhealthy*, *unknown*, *warning* or
	*healthy*.

*port*, *far\_end*
	The end that it is about, and the other end where that is known.

*counter*, *count*, *window\_seconds*, *threshold*
	What was counted, in what span, and the limit that it passed. An Ethernet count may have its priority and its member of a
	bond, as in *RcvPauses[3]@eth1*. For a set-up that is odd, *counter* is its name, *detail* its value, and *count* have the
	*usual\_setting*.

*dating*
	*in\_window*, *perhaps\_earlier* or *undated*.

*gbps*, *threshold\_gbps*, *rate*, *expected\_rate*, *expected\_by*
	The link's rate, the one that it should have, and why.

*time*
	When it was last seen, in Unix seconds.

*hourly*
	True if *count* is of the worst hour, and differs from that of the window.

*since*, *until*, *lasts*
	For a fabric: when it may have held, and whether the last round still saw it. What has no date has none of them.

*restarted*
	True for an outage whose node has started anew.

*subnet*
	Only for a finding of the subnet. *ports* are its managers, the owners of an address, or a loop's hops, in words.
	*hosts* is a list of those affected, *targets* those that they cannot reach, and *lid* the first such entry.
	*unsettled* is true if the subnet may still be changing, and *may\_be\_busy* if a manager is there but silent or starting.

*text*, *advice*
	The finding in words, and what to do about it if anything. Both are for people.

# KINDS OF FINDING

A kind says what was found, and not how bad it is. A row of a sweep or an audit has a coarser kind of its own, which is the
label in its table.

*no_master*
	No master subnet manager answers.

*two_masters*
	Several subnet managers answer as master.

*no_standby*
	The subnet has no standby manager.

*duplicate_address*
	Several nodes have one LID or GUID.

*outage*
	A switch or a host is gone, has restarted, or does not answer discovery though its links are up.

*deadlock*
	Every uplink of a switch discarded packets for their age.

*credit_loop*
	Links wait for each other in a cycle, or may do so if their SLs are not known.

*miswired*
	A cable is not where the plan has it.

*missing*
	An adapter or a rail that the host should have is not there.

*not_active*
	The link is down, or is up and waits for the subnet manager.

*member_lost*
	A member of a bond is down, has left the bond, or is left out by LACP.

*unreachable*
	A switch's routes keep some hosts from reaching others.

*pkeys_differ*
	A host and its switch port disagree on P\_Keys that the port enforces.

*isolated*
	A host's P\_Keys let it talk to no other host.

*odd_pkeys*
	A few hosts have other P\_Keys than the hosts with like names.

*link_settings*
	A link's ends disagree on the MTU or the VLs.

*dropped_sl*
	A port maps an SL to VL15, which drops its packets.

*small_mtu*
	A link has a smaller MTU than most.

*rate*
	The link is slower or narrower than it should be, or than other links.

*pcie*
	A PCIe link of the adapter is slower or narrower than it was, or than it could be.

*gid_moved*
	An address moved to another GID index, which breaks its connections.

*no_verbs*
	An active port has no uverbs file, so programs cannot use it.

*odd_rail*
	A rail is set up unlike its host's other rails.

*odd_hosts*
	A few hosts of a list are set up unlike the rest.

*moved*
	The cable led elsewhere in the baseline.

*wrong_rail*
	An adapter is on a leaf where other hosts have another rail.

*same_leaf*
	Two adapters of a host are on one leaf.

*few_uplinks*
	A leaf has fewer uplinks than most.

*loop*
	A switch is cabled to itself.

*duplicate*
	Nodes share a name, or ports a GUID.

*bit_errors*
	The symbol or effective bit error rate is above its limit.

*link_down*
	The link went down.

*member_down*
	A member of a bond went down.

*pause_storm*
	The driver reported a pause storm, or came close to one.

*errors*
	An error or discard counter has counted. *counter* names it.

*retransmissions*
	The driver sent packets again, or a connection died after all its retries.

*lossless_discards*
	Packets were dropped on a priority that has PFC.

*paused*
	Pauses were sent or received.

*diagnosis*
	The firmware's diagnosis of an active link names a problem.

*module_alarm*
	A module's temperature, voltage or power is past its own alarm.

*weak_lane*
	A lane's power is near its low alarm, or far below that of the best lane.

*heat*
	A module is hot, and has not passed an alarm.

*fec_margin*
	FEC had few symbols to spare in its worst codeword.

*raw_errors*
	The raw bit error rate is above its limit, or far above that of like cables.

*silent*
	The link is up, and discovery got no answer from beyond it.

*unread*
	A port was not read, for all or part of the time.

*phy_unread*
	The physical layer was asked for, and was not read in full.

*unreadable*
	A host cannot read its link's state, its rate or an error counter.

*restarting*
	The node at the far end keeps restarting.

*restarted*
	The node at the far end restarted, which explains these counts.

*not_checked*
	An audit could not read something that it checks.

*imbalance*
	A leaf's uplink has no route, or far more routes than the others.

*mixed_firmware*
	One model of device runs several versions of firmware.

*congested*
	The port waited to send, by PortXmitWait.

*ecn*
	ECN marks or CNPs were counted.

*saturated*
	A counter is stuck at its maximum.

*unplanned*
	A cable is in no plan, though one of its nodes is.

*no_sample*
	The port gave no fresh sample in time.

*not_watched*
	The port is there, and pmad does not watch it.

*no_port*
	There is no port to check.

*no_history*
	A part of the window was not watched, or no daemon could be asked about it.

*bad_window*
	The window ends before it begins, or lies in the future.

*timeout*
	sysfs or a file did not answer *check* in time.

*error*
	There is no verdict, for the reason in *text*.

*other*
	A newer pmad gave a kind that this pmactl does not know.

# EVENTS

*events --json* prints one object on each line, with *time* and *until* in Unix seconds, *port*, *kind*, *text*,
*counter*, *detail*, *count* and *unwatched*. These are the kinds, each with its ID in the journal:

*first\_seen*
	The history begins, with the link's state. MESSAGE\_ID 10cbcf010d0d46d085f37ab25a55bf8a.

*unwatched*
	The daemon was not running, or a sample was over 10 s late. MESSAGE\_ID 88214aeaa38b4db7afef41b4c6759e86.

*rebooted*
	The host was shut down in an orderly way, and booted. MESSAGE\_ID 635579c885884e9b843a76053162826f.

*lost*
	Nothing is known of this time; *detail* says why. MESSAGE\_ID 2d44101fa48a491a8a44519bc3f4d6f4.

*seen\_again*
	The link's state when pmad first ran in a later boot. MESSAGE\_ID e4c831c86b6145e2beb607a515a0c607.

*replaced*
	Another adapter took the port's place. MESSAGE\_ID 5e2e40279fcd4fb1bc15df8604b66b2e.

*device\_added*
	The device is back. MESSAGE\_ID dcd96011adf14bb488851e1f6a06714b.

*link\_down*
	The link left the active state, however briefly. MESSAGE\_ID d8be0d15bfd9440b9a88d714a58a677c.

*member\_down*
	The member of a bond that *counter* names was lost. MESSAGE\_ID 4c9192e6ee4742d3998cadebb542904b.

*device\_removed*
	The device is gone. MESSAGE\_ID a057260060c04dc89829e675568d083e.

*lent*
	The device went to another network namespace. MESSAGE\_ID 1d43578ccf9d4f3da222358e4f159076.

*bonding*
	The device joined or left a bond. MESSAGE\_ID 144bf3937dcd42778b946eb1bcb3d11c.

*link\_up*
	The link is active, with its rate and LID. MESSAGE\_ID 61496d4fde664ce59acc7339721ffe57.

*member\_up*
	It is back. MESSAGE\_ID bf6bed2004804703b8837124c971ac33.

*rate\_changed*
	Another width or speed. MESSAGE\_ID cf5cedfc81e141fa9443ca042ef145ec.

*pcie\_changed*
	Another PCIe width or speed. MESSAGE\_ID ceb511fd3c2e442a83d67463a597a600.

*lid\_changed*
	Another LID. MESSAGE\_ID e334e97f2122419a9022c3df78a7ac20.

*gid\_moved*
	An address has another GID index. MESSAGE\_ID c729e6e551d948a0a15bc4676adf7b42.

*setup\_changed*
	A RoCE port's set-up changed. MESSAGE\_ID 303db1f242ee4139960ab224eaec9af4.

*reset*
	Someone else reset the hardware's counters. MESSAGE\_ID f1c39949a29e4a2fba82907933caf6ed.

*errors*
	An error or retransmission counter rose. MESSAGE\_ID 4336eb77e61d4936992c1ddd5539bb11.

*congestion*
	Pauses, ECN marks, CNPs or lossy discards were counted. The journal does not get these.

*saturated*
	A counter is stuck at its maximum. MESSAGE\_ID 691c1071d2514ea8ac773f7bc3a908cb.

*set*
	pmad answered a Set, with its source. MESSAGE\_ID a114b023377e48c89fef94a9653539c7.

*forgotten*
	*pmactl forget* was run. MESSAGE\_ID 654449654f144c37ae789c0ab8472bef.

# QUERY AND WATCH

*--json* prints one object:

*agent*
	*"pmad"* or *"other"*.

*counters*
	By perfquery's names, in wire units, from the widest field that the agent announces.

*absent*
	The counters that the port does not have. They are left out of *counters*.

*saturated*
	Those that count no more: by pmad's word, or because the field is at its maximum.

*unreadable*
	Those that pmad holds at their last good value.

*age\_ms*, *host*, *device*
	The age of pmad's sample, and whose port it is. Null for other agents, and with *extra\_attributes = false*.

*details*
	The detail counters, if the agent has any. pmad has none: use *--agent standard*. The table shows those above
	0.

*target*, *port*
	What was asked; port 0 is the one addressed.

*lid*, *gid*, *qp*, *another\_port*
	Where the answer came from.

*transport*
	*"ud"*, *"umad"* or *"sysfs"*.

*node*
	The node's name, if the map has one or the target was a name.

*rates*
	From *watch*: wire units a second.

*driver\_counters*
	With *--driver*: totals by the driver's names, all from one sample.

*driver\_values*
	Those of *hw\_counters* that are no counters.

*totals*
	*true* if *counters* holds totals.

# BENCH

*--json* adds to the agent's identity *attribute*, *window*, *seconds*, *sent*, *lost*, *refused*, *rate*,
*p50\_us*, *p99\_us* and *p999\_us*.

# DOCTOR WITH A TARGET

*--json* gives *from* and *pmad*, the two ends; *to\_mend*; and *partitions*, each with *pkey*, *reachable*,
*answered\_by*, *passes\_discovery*, *qp* and *qp\_answers*. What cannot be told is null.

# SWEEP

*--json* gives one line for each round.

*complete*
	False if *missing* or *unexplored* has an entry.

*time*, *seconds*
	When the counters were read, in Unix seconds, and how long that took.

*plan*
	Only with *--plan*: the number of its *cables*, of those that were *checked* and those *with\_rate*, and of its
	*rows\_with\_one\_end*.

*findings*
	The table's rows, each a port with *kind*, *fault*, *severity*, *causes* in words, and its own *findings*.

*ports*
	Those that were read, a switch's down ports among them.

*missing*, *unexplored*
	Ports that were not read, and ports beyond which nothing is known, each with its *error*.

The fields of a row:

*ended*
	True if its worst finding is a state that is over, such as a link that was down. With *life*, true if the fault is closed.

*life*
	With *--record*: the fault's *id*, *since*, *known* and *closed*. *known* is the comment that holds for it, or null.
	*closed* is null, or has a *time* and *by*: *recovered*, *clean\_traffic*, *new\_cable*, *recabled*, *mended* or
	*forgotten*. A finding has *in\_downtime* or *after\_new\_cable* where they are true.

*peer*
	The far end that the cable had at the time, or that the plan has for it.

*belongs*
	In a *miswired* row, the end where *peer* should be.

*nodes*, *switches\_beyond*
	In an outage, or one *silent* row for a node: the switches or adapters. *node* names them together, and
	*port* and *guid* are null.

*links*
	Every link of that, as a port with its *peer* and its own *findings*.

*hosts\_cut\_off*, *hosts\_weakened*
	The hosts behind the switches that have no link left, and those that have another.

The fields of a port:

*guid*, *port*, *node\_guid*, *node*, *lid*
	Which port it is. *guid* is the port's. The first four are a cable's end in the JSON of every command. A GUID that
	is not known is null.

*peer*
	The other end, or null. For a link that is down or unexplored, the end that it was last seen to have.

*link*
	*state* (*"down"*, *"init"*, *"armed"*, *"active"*), *width* (*"4X"*), *speed* (*"SDR"* to *"XDR"*,
	*"FDR10"*) and *gbps*. What is unknown is null.

*counters*, *saturated*, *details*
	As in *query*.

*agent*, *host*, *device*, *totals\_id*, *has\_verdict*
	Through pmad: *"pmad"* or *"other"*, and what pmad says of the port. *totals\_id* changes when its totals
	begin again.

*address*
	With *--hosts*, where *node* is the line of the list, and the GUIDs and the LID are null. A host's first entry also has
	its *rails*, each with *port*, *model* and *setup* as in *check*.

*rates*, *new*
	Wire units a second since the last round; the increases since *--since*.

*wait\_share*, *load*
	From 0 to 1, where they are known.

*phy*, *peer\_phy*
	See THE PHYSICAL LAYER. A port has *phy* only if it was asked for it, and a row also has its far end's in
	*peer\_phy*.

# THE PHYSICAL LAYER

*cable --json* prints one object, with the cable's *findings* and its *ends*. Each end has the fields that name a
port, its *lid*, and *phy*.

*phy* has these fields, there and in a sweep. A part that was not read, and a value that the device does not
measure, is null.

*not\_available*
	Why all or part of the reading is missing, or null. Of several causes it gives the first.

*failed*
	True if *--phy* or *cable* asked for a part that is missing, and the device may well have it. Such a cable has a
	finding of the kind *phy\_unread*.

*cable*
	The module's *vendor*, *part*, *serial*, *type* (such as *"passive copper"*), *form* (such as *"OSFP"*) and
	*length\_m*. *temperature\_c* and *voltage\_v* each have a *value* and the module's own *low\_alarm* and
	*high\_alarm*. *rx\_power\_dbm* and *tx\_power\_dbm* are lists of such objects, one for each lane.

*link*
	The firmware's *state* of the link. While it is active, also its *rate*, its *fec* mode, and *retransmits*, which
	is true with PLR.

*rates*
	The error rates, or null if no bits were counted. *since* is *"earlier\_reading"* or *"clear"*, and says where the
	span of *seconds* begins. *bits* were received in it, and *enough\_bits* is false if they are too few for a
	verdict. *raw\_ber* is the rate before FEC, *effective\_ber* after it, and *symbol\_ber* after retransmission too.
	*raw\_errors\_by\_lane* has a count for each lane. *fec\_margin\_symbols* is how many more symbols FEC could have
	corrected in the worst codeword, and *retransmitted\_share* is the share that PLR sent again.

*counts*
	The firmware's counters since their last clear, from which a later *--since* makes its rates: *ms\_since\_clear*,
	*bits*, *symbol\_errors*, *effective\_errors*, *corrected\_bits*, and *raw\_errors\_by\_lane* for eight lanes.
	*plr\_codewords* has *sent* and *resent*. *fec\_histogram* is a list of pairs: a number of symbols, and the
	codewords in which FEC corrected at least that many and fewer than in the next pair. *counts* is null for a link
	that is not active.

*last\_down*
	Why the link last went down: this end's *reason* in words with its *code*, and the far end's *far\_reason* with its
	*far\_code*. *blamed* is *"this\_end"*, *"far\_end"* or *"unknown"*.

*diagnosis*
	The firmware's *code* and *text*.

# AUDIT

*--json* prints one object.

*time*, *subnet*, *faults*, *complete*
	When and what was read, the number of rows with a fault, and false for what gives exit status 3.

*switches*, *host\_ports*, *links*, *devices\_with\_firmware*
	How much was checked.

*may\_route\_adaptively*
	True if a switch is able to leave the static tables, which alone were checked.

*managers*
	Each is a port with its *lid*, *state* and *priority*. The masters come first.

*findings*
	The table's rows. Each has *kind*, *fault*, *severity*, *causes* and *findings* as in a sweep, its *subject* in words, and the
	*node\_guid* and the *ends* that it has. Those findings are of the subnet, or of links that are not active or not explored.

# EXPLAIN AND ROUTE

*explain --json* prints one object on one line for each answer. Times are seconds since 1970, and findings are
as in the sweep.

*since*, *until*, *job*
	The question.

*faults*, *complete*
	The number of faults, and false for what gives exit status 3.

*links*, *hosts*, *unknown\_hosts*, *not\_recorded*, *switches\_seen*
	What was covered, and what was not. The last is false with a record of RoCE hosts.

*cables*
	Each has *ends*, *use*, *always\_read*, *notes* and *faults*. A fault has *since*, *until*, *lasts*, *use*,
	*number\_in\_30\_days* and *findings*. The end with the worst finding comes first, and the other is null if it is not
	known. A miswired cable has *belongs*. *subnet* names its record, and *life* is of its latest fault, or null.

*nodes*
	Outages, deadlocks, faults of the subnet, and notes about a whole node. Each has *node* and *node\_guid* in place of *ends*, and an outage has the
	fields of its row in a sweep.

*events*
	Each has *since*, *until* and a *kind*: *manager*, *reroute*, *restart*, *clear*, *came*, *went*, *link*,
	*congestion*, *cable*, *new*, *replaced*, *downtime* or *uplinks*. *replaced* has the old node's port in *replaced*,
	*downtime* its *comment*, and *uplinks* the *leaves* that had *count* of the *usual* number.

*restarts*
	Each has the *hosts* that restarted together, *since* and *until*.

*route --json* has *paths*, each with *from*, *to*, *lid*, *hops* and an *end*: *arrives*, *loop*, *no\_route*,
*dead\_link*, *wrong\_node*, *no\_lid* or *not\_read*.

# FAULTS AND COMMENTS

*faults --json* prints one object.

*time*, *open*, *complete*
	When it was asked, the number of faults that are not known, and false for what gives exit status 3.

*records*
	Each has *subnet*, *last\_round*, *stale*, the *links* that are up, *cables\_in\_doubt*, *ports\_unread*,
	*ports\_unexplored* and *why\_not\_discovered*.

*faults*
	Each has *subnet*, *id*, *since*, *known*, *kind*, *causes*, *advice* and *findings*. If its *subject* is *cable* it has
	*ends*, each with *serial* and *part*. If it is *node* it has the fields of *nodes* in *explain*.

*comments --json* has *comments*. Each has *id*, *kind* (*ack*, *downtime*, *resolve* or *rate*), *subject*, *author*,
*comment*, *written*, *since*, *until* and *deleted*, and *changed* and *changed\_by* if it was ended early or deleted.

# THE CONTROL SOCKET

A client writes one line of JSON, of at most 4,096 bytes, such as *{"command":"status"}*. It reads one,
*{"result":{...}}* or *{"error":"..."}*.

*status*
	What *pmactl status --json* prints.

*reload*
	Empty. Only root may ask.

*forget*
	*ports*, the names of those whose present state is now expected. It takes *ports*. Only root may ask.

*check*
	What *pmactl check --json* prints, without *summary*.

*events*
	*events*, the objects that *pmactl events --json* prints, and a *cursor*.

*check* and *events* take *ports*, a list of patterns; *expect\_gbps*; *thresholds*, by counter name; and one of
*window\_seconds*, *since* in Unix seconds, and the *cursor* of an earlier answer. Without any, the window is
what is known of the last 900 s. Its end is now, or one of *until\_seconds\_ago*, *until* and *until\_cursor*; a
verdict then has *"ended": true*.

# SEE ALSO

*pmactl*(8), *pmad*(8), *pmad-files*(5)

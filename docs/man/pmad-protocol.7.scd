pmad-protocol(7)

# NAME

pmad-protocol - what pmad answers on the wire, and its bounds

# THE REDIRECT

Get(ClassPortInfo) on QP1 is answered with status 0x0002 and a redirect built from the request's own address.

RedirectLID
	InfiniBand: The base LID with the request's DLID path bits.++
	RoCE: 0.

RedirectSL
	InfiniBand: The request's.++
	RoCE: 0, because drivers put other things in that field.

RedirectGID
	InfiniBand: The GID that was asked; without a GRH, GID index 0.++
	RoCE: The address that was asked.

RedirectTC, RedirectFL
	InfiniBand: The request's; without a GRH, 0.++
	RoCE: The request's; over IPv4, 0.

RedirectP\_Key
	InfiniBand: The entry at the request's index.++
	RoCE: The same.

RedirectQP, RedirectQ\_Key
	InfiniBand: That partition's UD QP, and 0x80010000.++
	RoCE: The same.

Nothing else is redirected, and every attribute is served on QP1 too: OpenSM sends its clears to QP1 regardless, and
a redirect of another attribute can stall it. The UD QP never redirects, since libibmad would follow for ever. Where
a partition has no UD QP, QP1 answers with status 0.

A QP keeps its number through reloads, link flaps, new LIDs, moves in the P\_Key table and QP errors. It gets a new
one when the daemon or its packet thread restarts, when the device is added again or renamed, and on irdma after an
error.

On rare occasions a redirected *perfquery* or *ibqueryerrors* says *send failed; Invalid argument*. Run it again.
libibmad follows a redirect with the same TID, which its own kernel refuses until it has retired the first request.
No agent can prevent that.

# HOW PMACTL FOLLOWS A REDIRECT

- A non-zero LID beats the GID. LID 0 means the GID, through an SA path record on InfiniBand. Both zero is an error.
- The P\_Key is mapped to a local index. SL, TC, FL and Q\_Key are taken over, but not the SL on RoCE; umad can send
  only Q\_Key 0x80010000.
- ClassPortInfo is read again at the target. Any attribute may be redirected, as eHCA did.
- At most two hops are followed. QP 0 and multicast or permissive addresses are refused.
- A redirect to another port is named. *reset* goes there only with *--follow*.
- When a remembered QP falls silent, *pmactl* goes back to QP1.

# DISCOVERY

Drivers that answer PerfMgt pass vendor classes on. So pmad gives the same redirect in a class of its own, on QP1
only.

Bytes 0, 1, 2
	Request: Base version 1, class 0x45, class version 1.++
	Reply: The same.

Byte 3
	Request: Get, 0x01.++
	Reply: GetResp, 0x81.

Bytes 4-5
	Request: 0.++
	Reply: Status 0x0002; or 0, with no redirect, if the partition has no UD QP.

Bytes 16-17, 20-23
	Request: Attribute 0x0001, modifier 0.++
	Reply: The same.

Bytes 24-36
	Request: 0 (no RMPP).++
	Reply: 0.

Bytes 37-39
	Request: OUI 0x02504d, which is locally administered.++
	Reply: The same.

Byte 40
	Request: 0.++
	Reply: Lowest bit: a PerfMgt request reached pmad on this QP1 in the last second.

Bytes 64-135
	Request: 0.++
	Reply: PerfMgt's ClassPortInfo.

The client then sends ordinary PerfMgt, class 0x04, to the UD QP. By sending Get(ClassPortInfo) first, it learns
from byte 40 whether pmad or the driver answers stock programs.

# ATTRIBUTES

ClassPortInfo
	Methods: Get.++
	The masks announce what the port's source has.

PortCounters
	Methods: Get, Set.++
	Fields saturate. It has no way to mark a counter absent, so that reads 0.

PortCountersExtended
	Methods: Get, Set.++
	With the 64-bit error counters; needs a source with traffic counters.

PortSamplesControl
	Methods: Get, Set.++
	See SAMPLING.

PortSamplesResult, PortSamplesResultExtended
	Methods: Get.

PmadPortStatus, 0xFF70; PmadInquiry, 0xFF71
	Methods: Get.++
	pmad's own, unless *extra\_attributes = false*.

On an adapter, PortSelect 0 is the receiving port, and sibling ports are served. On a switch with external ports,
0xFF is the saturating sum of all ports, port 0 included.

A reply goes back the way its request came. It repeats the TID, attribute, modifier and selectors, and nothing else
of the request. Checks come in this order; on QP1 the kernel deals with versions, methods and lengths first.

A response, Send, Trap or TrapRepress; another class or base version; shorter than a MAD
	Answer: none.

Another class version
	Answer: 0x0004.

Another method
	Answer: 0x0008.

Another attribute, or a Set of a read-only one
	Answer: 0x000C.

A modifier other than 0, or a missing port
	Answer: 0x001C.

Bytes past the 256th are ignored. A valid Get is never answered with busy or an error, because OpenSM reads any
reply as counters. One Get of a PerfMgr is left unanswered after a gap; see AFTER A GAP.

# SAMPLING

PortSamplesControl takes the selectors 1 to 5: data and packets each way, and PortXmitWait. Any other, or one that
the source lacks, gets 0x001C. A Set is ignored while a sample is under way. Each port's agent has one mechanism.

A tick is 2,560 bit times of one lane: 1,024 ns at SDR, 256 ns at QDR. The real resolution is that of the refresh,
so each end of the interval can be late by about *max\_age\_ms*.

# FRESHNESS

- A reply's values are at most *max\_age\_ms* old. A request that finds an older sample waits for one shared
  refresh. After 100 ms it is answered from the last good sample.
- While requests keep coming, the refresh runs ahead, by a tenth of *max\_age\_ms* or twice the time that a sample
  takes.
- After a sample, the source rests four times as long as the sample took, and at most 5 s. That overrides
  *max\_age\_ms*.
- When idle, there is one sample per *sample\_period\_ms*, up to 5% early so that ports do not wake together. A port
  that is neither served nor watched is read only when a request to its sibling selects it.

# AFTER A GAP

While no agent is registered on a port whose driver passes PerfMgt on, the kernel answers with an error whose
counters are zero. OpenSM's PerfMgr takes them for a reset, and would add all that it reads next to its totals
again.

pmad knows a PerfMgr by its Get(PortCounters), which has all of CounterSelect set. If one has read the port, then at
pmad's next new registration:

- PortCounters, and the traffic in PortCountersExtended, start again from pmad's last sample before the gap.
  *perfquery* sees that reset too. pmad's totals and history stay, and so do the errors in PortCountersExtended,
  which *pmactl query* and *ibqueryerrors* read.
- OpenSM's totals never exceed the truth. They miss what was counted between its last sweep and that sample. If it
  read no zeros and no counter is now below its last reading, it does not see the reset, and also misses that
  reading's worth.

After every new registration or take-over, pmad leaves the first such Get on QP1 unanswered. OpenSM logs a timeout,
loses that sweep, and asks for ClassPortInfo again. Otherwise it would keep the capabilities of whoever answered
before, and never be redirected.

# PMADPORTSTATUS

This attribute of class 0x04 says what the counter attributes have no room for. Ask it only of an agent that
discovery has shown to be pmad: mlx5's driver answers any attribute with PortCounters. pmad 0.1 refuses it with
0x000C. The request has PortSelect in byte 65, and is otherwise zero from byte 24 on. The reply has:

Byte 64
	Version, 1. Later ones only add fields.

Bytes 65, 66
	PortSelect, and the number of the port that it selects.

Byte 67
	Why there are no counters: 0 there are, 1 no source, 2 all unreadable, 3 refused, 4 the state file cannot be read,
	5 no sample yet.

Bytes 68-71
	The sample's age in milliseconds.

Bytes 72-79
	An identity that changes when the totals start again.

Bytes 80-87, 88-95, 96-103
	The counters that are absent, unreadable (at their last good value) and saturated.

Bytes 104-107
	*pmad* in ASCII.

Bytes 128-191, 192-255
	The names of the host and the device, padded with zeros.

The masks count from their lowest bit: 0 to 11 are the error counters in the order of PortCounters' CounterSelect,
12 is QP1Dropped, 13 PortXmitWait, and 14 to 21 the traffic counters in the order of PortCountersExtended.

# PMADINQUIRY

This attribute carries a question and its answer, each a JSON text that is cut into parts of 176 bytes. A request
holds part N of the question, and its reply part N of the answer; past the end of a text, a part is empty. It is
asked and refused as PmadPortStatus is. Another version, or a question that is empty or over 1,408 bytes, gets
0x001C.

Byte 64
	Request: Version, 1.++
	Reply: 1.

Byte 65
	Request: 0.++
	Reply: 0: ready. 1: not yet.

Bytes 66-67
	Request: N, from 0.++
	Reply: The same.

Bytes 68-71
	Request: An id: random, and new for each question.++
	Reply: The same.

Bytes 72-75
	Request: The size of the question.++
	Reply: The size of the answer, at most 1 MiB.

Bytes 76-79
	Request: 0.++
	Reply: The low 32 bits of the 64-bit FNV-1a of the answer.

Bytes 80-255
	Request: The part.++
	Reply: The part.

. Send every part of the question, and as many further parts as you expect of the answer, all at once. 6 cover most
  answers, and 35 cover a hundred driver counters. pmad holds each for up to 100 ms while it makes the answer.
. Ask for the parts that are still missing.
. On _not yet_, or if size or checksum differ between two replies, go back to 1 with the same id. An answer takes at
  most 1.5 s, and is kept for at least 0.5 s after each request for it. It is made once, from one sample.

The answer is *{"result":{...}}* or *{"error":"..."}*. Skip fields that you do not know.

*totals*
	Other fields: *"driver":true* adds *hw\_counters*.++
	Result: *host*, *device*, *port*, *no\_counters*, *age\_ms* and *totals\_id* as in PmadPortStatus; *unreadable* and
	*saturated*, as lists of names; *totals*, *driver\_counters* and *driver\_values*, by name.

*check*, *events*
	Other fields: Those of the control socket, in *pmad-json*(5).++
	Result: The same as there.

*about*
	Result: *host*, *port*, *version*, *kernel*, *driver*, *firmware*.

A question is about the port that is asked. *"port":2* names a sibling, *"ports":["mlx5\_1/1"]* any port of the
host, and for *check* and *events*, *"whole\_host":true* means the ports that they choose locally. With
*"own\_notes\_only":true*, a verdict has the notes of the asked port alone. Ports that the configuration does not
serve are left out, and naming one is an error.

```
{"command":"totals","driver":true}
{"command":"check","whole_host":true,"window_seconds":3600}
```

# DROPS

These are the reasons for which a datagram gets no reply, as *pmactl status* and the metrics name them.

*too\_short*, *base\_version*, *other\_class*, *not\_a\_request*
	The datagram is one of those that ATTRIBUTES lists as getting no answer.

*bad\_source*
	The datagram came from QP 0, or from a multicast or permissive address.

*overloaded*
	The datagram had to wait, and one of the BOUNDS was reached.

*no\_sample*
	The datagram asked for the counters of a port that has no readable one.

*no\_route*
	The datagram came from a peer that no address handle can be made for.

*partition\_changed*
	The datagram was waiting when its partition moved or went.

*send\_failed*
	The datagram was answered, and the send failed.

# BOUNDS

What does not fit is dropped and counted. A flood at one UD QP leaves the others their turn, and QP1 its turn every
5 ms. Other ports and the control socket have threads of their own. On QP1, pmad reads up to 32 requests for each
that it answers, and drops the rest. What arrives faster than that, or during a restart, waits in the kernel, whose
own bound is 200,000 MADs; older kernels have none.

UD QPs
	16 a port.

Receive buffers; sends in flight
	*receive\_depth*, or 32 on standby; 256, for each QP.

Address handles
	2,048 for each QP; the oldest goes.

Requests read from QP1 and not yet handled
	1,024; the oldest goes.

Requests that wait for a sample, a Set or a send slot
	1,024 for each QP, QP1 included.

Requests that wait for a route with a GRH
	1,024 for each QP, and 64 for each path.

Look-ups of such routes; replies on QP1 that need the GID table or a neighbour
	Each 16 threads, 256 peers and 64 for each peer. A peer holds one thread at most.

Questions in PmadInquiry
	16 a port, each held for 0.5 s after its last use, of 1,408 bytes and with an answer of 1 MiB.

Checks and event lists that wait for a sample
	256, each for 1.5 s.

Log limiters
	For each port and each QP; none for each source.

Log lines not yet written
	256; the oldest goes.

Control clients
	64, each for 10 s and one line of 4,096 bytes. The oldest makes room; root's go last.

Configuration file; state file
	64 KiB each.

# THE TAKE-OVER MODULE

*kernel/pmad\_take\_over.h* in the source has the three calls of */dev/pmad\_take\_over*. An open file claims one
port, and the claim ends with its last descriptor. Only while a port is claimed is the device's *process\_mad* replaced, by a wrapper
that passes on the Gets and Sets of PerfMgt version 1 that come from the wire to that port. With no agent registered
they are dropped, since OpenSM reads the kernel's refusal as zeros. The relay gives the driver such a request as if
it had arrived on that port, and refuses any other MAD. The claim can hold two Sets, which the driver gets as the
claim ends. Removing the device ends the claim. The module cannot be unloaded while a file is open.

# SEE ALSO

*pmad*(8), *pmactl*(8), *pmad.toml*(5), *pmad-fabric*(7)

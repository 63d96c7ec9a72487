/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * A software InfiniBand subnet for tests: one switch and several HCAs inside one kernel.
 * It carries datagrams only (SMI, GSI and UD) and speaks the user ABI of rdma-core's
 * hfi1verbs provider, so unmodified libibverbs, libibumad, OpenSM and diags run on it.
 */
#ifndef SOFTIB_H
#define SOFTIB_H

#include <linux/version.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>
#include <rdma/rvt-abi.h>

#define SIB_SWITCH_PORTS 36
#define SIB_PKEYS 32
#define SIB_GUIDS 8
#define SIB_LANES 12
#define SIB_HW_COUNTERS 24
#define SIB_MTU 4096
#define SIB_MAX_SGE 4
#define SIB_MAX_WR 16383
#define SIB_LINK_LOCAL_PREFIX cpu_to_be64(0xfe80000000000000ull)

/* In PortCounters' CounterSelect order, then the rest. */
enum sib_counter {
	SIB_SYMBOL_ERROR, SIB_LINK_ERROR_RECOVERY, SIB_LINK_DOWNED, SIB_RCV_ERRORS,
	SIB_RCV_REMOTE_PHYSICAL_ERRORS, SIB_RCV_SWITCH_RELAY_ERRORS, SIB_XMIT_DISCARDS,
	SIB_XMIT_CONSTRAINT_ERRORS, SIB_RCV_CONSTRAINT_ERRORS, SIB_LOCAL_LINK_INTEGRITY_ERRORS,
	SIB_EXCESSIVE_BUFFER_OVERRUN_ERRORS, SIB_VL15_DROPPED, SIB_XMIT_DATA, SIB_RCV_DATA,
	SIB_XMIT_PACKETS, SIB_RCV_PACKETS, SIB_XMIT_WAIT, SIB_UNICAST_XMIT_PACKETS,
	SIB_UNICAST_RCV_PACKETS, SIB_MULTICAST_XMIT_PACKETS, SIB_MULTICAST_RCV_PACKETS,
	SIB_RCV_DETAILS, /* the six of PortRcvErrorDetails */
	SIB_DISCARD_DETAILS = SIB_RCV_DETAILS + 6, /* the four of PortXmitDiscardDetails */
	SIB_SYNC_HEADER_ERRORS = SIB_DISCARD_DETAILS + 4, SIB_UNKNOWN_BLOCKS,
	SIB_RS_FEC_TOTALS, /* three */
	SIB_LANE_ERROR_DETECTION = SIB_RS_FEC_TOTALS + 3,
	SIB_LANE_CORRECTABLE_BLOCKS = SIB_LANE_ERROR_DETECTION + SIB_LANES,
	SIB_LANE_UNCORRECTABLE_BLOCKS = SIB_LANE_CORRECTABLE_BLOCKS + SIB_LANES,
	SIB_LANE_CORRECTABLE_SYMBOLS = SIB_LANE_UNCORRECTABLE_BLOCKS + SIB_LANES,
	SIB_COUNTERS = SIB_LANE_CORRECTABLE_SYMBOLS + SIB_LANES
};

/* What the PMA does with any attribute but ClassPortInfo, PortCounters and PortCountersExtended. */
enum sib_optional_attributes { SIB_SERVED, SIB_REFUSED, SIB_IGNORED, SIB_AS_PORT_COUNTERS };

#define SIB_SPEED_XDR 256 /* Linux 6.1 has no name for it */

/* README.md describes the members of the next five. A shape is fixed while its device is present. */
struct sib_function_shape { char pci[24], driver[24]; u64 virtual_function, subfunction, vpd_sw_mng, pcie_width, pcie_speed, pcie_most, pcie_switch; };

struct sib_shape {
	struct sib_function_shape function;
	u64 node_guid, smi_only, no_qp0, grh_required, omni_path, narrow_traffic, hw_counters;
};

struct sib_port_shape { u64 port_guid, representor; };

struct sib_behaviour {
	u64 driver_pma, pma_delay_us, pkey_delay_us, drop_every, drop_ud, drop_discovery, fail_sends, restricted, no_qp_reset;
	u64 optional_attributes, m_key, device_id, tick, firmware;
};

/* Widths and speeds are the verbs' values, or masks of them. */
struct sib_link { u64 width, width_enabled, width_supported, speed, speed_enabled, speed_supported, fec; };

struct sib_port {
	struct sib_node *node;
	struct sib_port *peer;
	u8 num;
	struct ib_port_info info;
	struct sib_port_shape shape;
	struct sib_link link;
	struct delayed_work end_of_flap;
	u8 state_before_flap;
	__be16 pkeys[SIB_PKEYS];
	__be64 guids[SIB_GUIDS];
	struct sib_qp *special_qp[2];
	u64 counter[SIB_COUNTERS], hw_counter[SIB_HW_COUNTERS];
	/* What the wire saw, for tests to assert on; /proc/softib prints them. */
	u64 gsi_rx, ud_rx, pkey_drops, qkey_drops, no_qp_drops, no_buffer_drops, m_key_drops;
	u64 pma_calls, pma_refusals, pkey_reads;
};

/* Outlives its ib_device, so a device can be removed and added again. */
struct sib_node {
	char name[16];
	char description[IB_DEVICE_NODE_DESC_MAX];
	struct sib_dev *dev;
	bool is_switch;
	bool takes_mads;
	struct sib_function *function;
	struct sib_shape shape;
	struct sib_behaviour does;
	u32 drop_count;
	u32 next_qpn, next_key;
	struct xarray qps, mrs;
	__be64 guid; /* as the subnet knows it, whatever its own host is told */
	u8 switch_info[IB_SMP_DATA_SIZE];
	u8 lft[1024];
	u8 index, nports;
	struct sib_port port[SIB_SWITCH_PORTS + 1];
};

struct sib_dev { struct ib_device ib; struct sib_node *node; };
struct sib_ucontext { struct ib_ucontext ib; };
struct sib_pd { struct ib_pd ib; };
struct sib_ah { struct ib_ah ib; struct rdma_ah_attr attr; union ib_gid sgid; };

struct sib_mr {
	struct ib_mr ib;
	struct ib_umem *umem;
	struct page **pages;
	u64 start, length;
	bool writable;
};

struct sib_ring { void *mem; u32 id; };

struct sib_cq {
	struct ib_cq ib;
	struct sib_ring user; /* struct rvt_cq_wc, mapped by the process */
	struct ib_wc *kernel;
	u32 head, tail;
	u64 added; /* completions, ever */
	u8 armed; /* 0, IB_CQ_SOLICITED or IB_CQ_NEXT_COMP */
};

struct sib_qp {
	struct ib_qp ib;
	struct sib_port *port;
	struct sib_ring rq; /* struct rvt_rwq */
	struct ib_qp_cap cap;
	enum ib_qp_state state;
	u64 *freed_by; /* for each send slot, the send CQ's `added` at the completion that covers it */
	u32 qkey, next_slot, unsignaled;
	u16 pkey_index;
	bool user, signal_all, spoilt_by_reset;
};

#define to_sib(type, ptr) container_of(ptr, struct sib_##type, ib)

static inline struct sib_node *sib_node_of(struct ib_device *ib) { return to_sib(dev, ib)->node; }
static inline u16 sib_lmc_mask(const struct sib_port *p) { return (1 << (p->info.mkeyprot_resv_lmc & 7)) - 1; }
static inline u8 sib_state(const struct sib_port *p) { return p->info.linkspeed_portstate & 0xf; }

static inline bool sib_has_qp0(const struct sib_port *p)
{
	return !p->node->shape.no_qp0 && !p->node->shape.grh_required && !p->shape.representor;
}

extern spinlock_t sib_lock; /* guards the whole fabric */
extern const struct ib_device_ops sib_ops, sib_user_ops, sib_port_ops, sib_hw_counter_ops;

int sib_add_device(struct sib_node *node);
int sib_remove_device(struct sib_node *node);
struct sib_port *sib_port_by_lid(u16 lid);
void sib_port_event(struct sib_port *port, enum ib_event_type type);

void sib_init_settings(struct sib_node *node);
int sib_apply_setting(struct sib_node *node, struct sib_port *port, const char *name, const char *text);

int sib_register_ethernet(void);
struct device *sib_get_function(struct sib_node *node);
void sib_put_function(struct sib_node *node);

u64 *sib_hw_counter(struct sib_port *port, const char *name);

struct rvt_rwqe *sib_rq_entry(struct sib_qp *qp, u32 index);
void sib_flush(struct sib_qp *qp);
void sib_fail_qp(struct sib_qp *qp);
int sib_post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad);

void sib_reset_port(struct sib_port *port);
void sib_set_state(struct sib_port *port, u8 state);
u32 sib_capabilities(const struct sib_port *port);
u16 sib_capabilities2(const struct sib_node *node);
bool sib_answer_smp(struct sib_node *node, u32 in_port, struct ib_smp *smp);
int sib_process_smp(struct sib_node *node, u32 in_port, struct ib_smp *smp);
int sib_process_pma(struct sib_node *node, u32 in_port, bool from_wire, struct ib_mad *mad);

#endif

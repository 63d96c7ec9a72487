// SPDX-License-Identifier: GPL-2.0 OR MIT
/* A port as its own host sees it: kind, attributes, tables and hw_counters. */
#include <linux/delay.h>

#include "softib.h"

static struct sib_port *port_of(struct ib_device *ib, u32 num) { return &sib_node_of(ib)->port[num]; }

static int query_port(struct ib_device *ib, u32 num, struct ib_port_attr *attr)
{
	struct sib_port *p = port_of(ib, num);

	attr->state = sib_state(p);
	attr->phys_state = p->info.portphysstate_linkdown >> 4;
	attr->max_mtu = attr->active_mtu = IB_MTU_4096;
	attr->max_msg_sz = SIB_MTU;
	attr->max_vl_num = 1;
	attr->active_width = p->link.width;
	attr->active_speed = p->link.speed;
	if (LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0) && p->link.speed == SIB_SPEED_XDR)
		attr->active_speed = IB_SPEED_NDR;
	if (p->shape.representor)
		return 0;
	attr->lid = be16_to_cpu(p->info.lid);
	attr->lmc = p->info.mkeyprot_resv_lmc & 7;
	attr->sm_lid = be16_to_cpu(p->info.sm_lid);
	attr->sm_sl = p->info.neighbormtu_mastersmsl & 0xf;
	attr->port_cap_flags = sib_capabilities(p);
	attr->port_cap_flags2 = sib_capabilities2(p->node);
	attr->subnet_timeout = p->info.clientrereg_resv_subnetto & 0x1f;
	attr->gid_tbl_len = SIB_GUIDS;
	attr->pkey_tbl_len = SIB_PKEYS;
	return 0;
}

static int get_port_immutable(struct ib_device *ib, u32 num, struct ib_port_immutable *out)
{
	const struct sib_port *p = port_of(ib, num);
	const struct sib_shape *shape = &p->node->shape;

	if (p->shape.representor) {
		out->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
		return 0;
	}
	out->pkey_tbl_len = SIB_PKEYS;
	out->gid_tbl_len = SIB_GUIDS;
	out->core_cap_flags = shape->omni_path ? RDMA_CORE_PORT_INTEL_OPA : RDMA_CORE_PORT_IBA_IB;
	out->max_mad_size = shape->omni_path ? OPA_MGMT_MAD_SIZE : IB_MGMT_MAD_SIZE;
	if (shape->grh_required)
		out->core_cap_flags |= RDMA_CORE_CAP_IB_GRH_REQUIRED;
	if (shape->smi_only)
		out->core_cap_flags &= ~RDMA_CORE_CAP_IB_SA;
	if (!sib_has_qp0(p))
		out->core_cap_flags &= ~RDMA_CORE_CAP_IB_SMI;
	return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device *ib, u32 num)
{
	return port_of(ib, num)->shape.representor ? IB_LINK_LAYER_ETHERNET : IB_LINK_LAYER_INFINIBAND;
}

static int modify_port(struct ib_device *ib, u32 num, int mask, struct ib_port_modify *change)
{
	struct ib_port_info *info = &port_of(ib, num)->info;

	info->cap_mask |= cpu_to_be32(change->set_port_cap_mask);
	info->cap_mask &= ~cpu_to_be32(change->clr_port_cap_mask);
	return 0;
}

static int query_pkey(struct ib_device *ib, u32 num, u16 index, u16 *pkey)
{
	struct sib_port *p = port_of(ib, num);
	u64 delay = READ_ONCE(p->node->does.pkey_delay_us);

	if (index >= SIB_PKEYS)
		return -EINVAL;
	if (p->node->dev && !(current->flags & PF_KTHREAD)) { /* not the kernel filling its cache */
		p->pkey_reads++;
		if (delay)
			usleep_range(delay, delay);
	}
	*pkey = be16_to_cpu(p->pkeys[index]);
	return 0;
}

static int query_gid(struct ib_device *ib, u32 num, int index, union ib_gid *gid)
{
	struct sib_port *p = port_of(ib, num);

	if (index >= SIB_GUIDS)
		return -EINVAL;
	gid->global.subnet_prefix = p->info.gid_prefix;
	gid->global.interface_id = index ? p->guids[index] : cpu_to_be64(p->shape.port_guid);
	return 0;
}

static void get_firmware(struct ib_device *ib, char *version)
{
	snprintf(version, IB_FW_VERSION_NAME_MAX, "28.39.%llu", sib_node_of(ib)->does.firmware ?: 1002);
}

const struct ib_device_ops sib_port_ops = {
	.get_dev_fw_str = get_firmware,
	.query_port = query_port, .modify_port = modify_port, .get_port_immutable = get_port_immutable,
	.get_link_layer = get_link_layer, .query_pkey = query_pkey, .query_gid = query_gid,
};

/* mlx5's names. */
static const struct rdma_stat_desc hw_counters[SIB_HW_COUNTERS] = {
	{ "rx_write_requests" }, { "rx_read_requests" }, { "rx_atomic_requests" }, { "out_of_buffer" },
	{ "out_of_sequence" }, { "duplicate_request" }, { "rnr_nak_retry_err" }, { "packet_seq_err" },
	{ "implied_nak_seq_err" }, { "local_ack_timeout_err" }, { "resp_local_length_error" },
	{ "resp_cqe_error" }, { "req_cqe_error" }, { "req_remote_invalid_request" },
	{ "req_remote_access_errors" }, { "resp_remote_access_errors" }, { "req_transport_retries_exceeded" },
	{ "req_rnr_retries_exceeded" }, { "roce_adp_retrans" }, { "roce_slow_restart" }, { "rp_cnp_ignored" },
	{ "rp_cnp_handled" }, { "np_ecn_marked_roce_packets" }, { "np_cnp_sent" },
};

u64 *sib_hw_counter(struct sib_port *port, const char *name)
{
	int i;

	for (i = 0; i < SIB_HW_COUNTERS; i++)
		if (!strcmp(hw_counters[i].name, name))
			return &port->hw_counter[i];
	return NULL;
}

static struct rdma_hw_stats *alloc_hw_port_stats(struct ib_device *ib, u32 num)
{
	return rdma_alloc_hw_stats_struct(hw_counters, SIB_HW_COUNTERS, RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int get_hw_stats(struct ib_device *ib, struct rdma_hw_stats *stats, u32 num, int index)
{
	int i;

	for (i = 0; i < SIB_HW_COUNTERS; i++)
		stats->value[i] = (u32)port_of(ib, num)->hw_counter[i];
	return SIB_HW_COUNTERS;
}

const struct ib_device_ops sib_hw_counter_ops = {
	.alloc_hw_port_stats = alloc_hw_port_stats, .get_hw_stats = get_hw_stats,
};

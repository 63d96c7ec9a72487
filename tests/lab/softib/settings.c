// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What `wire` can change. README.md describes each setting. */
#include "softib.h"

/* The names of sysfs's counters/ files, then names in their style. */
static const char *const counter_names[SIB_LANE_ERROR_DETECTION] = {
	"symbol_error", "link_error_recovery", "link_downed", "port_rcv_errors",
	"port_rcv_remote_physical_errors", "port_rcv_switch_relay_errors", "port_xmit_discards",
	"port_xmit_constraint_errors", "port_rcv_constraint_errors", "local_link_integrity_errors",
	"excessive_buffer_overrun_errors", "VL15_dropped", "port_xmit_data", "port_rcv_data",
	"port_xmit_packets", "port_rcv_packets", "port_xmit_wait", "unicast_xmit_packets",
	"unicast_rcv_packets", "multicast_xmit_packets", "multicast_rcv_packets",
	"local_physical_errors", "malformed_packet_errors", "buffer_overrun_errors", "dlid_mapping_errors",
	"vl_mapping_errors", "looping_errors",
	"inactive_discards", "neighbor_mtu_discards", "sw_lifetime_discards", "sw_hoq_lifetime_discards",
	"sync_header_errors", "unknown_blocks",
	"fec_correctable_blocks", "fec_uncorrectable_blocks", "fec_corrected_symbols",
};
static const char *const lane_counter_names[] = {
	"error_detection_lane%u", "fec_correctable_blocks_lane%u", "fec_uncorrectable_blocks_lane%u",
	"fec_correctable_symbols_lane%u",
};

/* A u64 of a node or a port that is just stored. */
struct member { const char *name; size_t offset; };
#define NODE(group, name) { #name, offsetof(struct sib_node, group.name) }
#define PORT(group, name) { #name, offsetof(struct sib_port, group.name) }

static const struct member node_shapes[] = {
	NODE(shape.function, virtual_function), NODE(shape.function, vpd_sw_mng), NODE(shape, node_guid),
	NODE(shape.function, subfunction), NODE(shape.function, pcie_width), NODE(shape.function, pcie_speed),
	NODE(shape.function, pcie_most), NODE(shape.function, pcie_switch),
	NODE(shape, smi_only), NODE(shape, no_qp0), NODE(shape, grh_required), NODE(shape, omni_path),
	NODE(shape, narrow_traffic), NODE(shape, hw_counters), {}
};
static const struct member port_shapes[] = { PORT(shape, port_guid), PORT(shape, representor), {} };
static const struct member behaviours[] = {
	NODE(does, driver_pma), NODE(does, pma_delay_us), NODE(does, pkey_delay_us), NODE(does, drop_every),
	NODE(does, fail_sends), NODE(does, restricted), NODE(does, no_qp_reset), NODE(does, optional_attributes),
	NODE(does, m_key), NODE(does, device_id), NODE(does, tick), NODE(does, drop_ud), NODE(does, drop_discovery),
	NODE(does, firmware), {}
};
static const struct member link_masks[] = {
	PORT(link, width_enabled), PORT(link, width_supported), PORT(link, speed_enabled), PORT(link, speed_supported), {}
};

static u64 *find_member(void *object, const struct member *member, const char *name)
{
	for (; member->name; member++)
		if (!strcmp(member->name, name))
			return object + member->offset;
	return NULL;
}

static u64 *find_counter(struct sib_port *p, const char *name)
{
	int i = match_string(counter_names, ARRAY_SIZE(counter_names), name);
	u32 lane;

	if (i >= 0)
		return &p->counter[i];
	for (i = 0; i < ARRAY_SIZE(lane_counter_names); i++)
		if (sscanf(name, lane_counter_names[i], &lane) == 1 && lane < SIB_LANES)
			return &p->counter[SIB_LANE_ERROR_DETECTION + i * SIB_LANES + lane];
	return sib_hw_counter(p, name);
}

static struct sib_shape default_shape(const struct sib_node *node)
{
	struct sib_shape shape = {
		.function.driver = "softib", .node_guid = be64_to_cpu(node->guid), .hw_counters = !node->is_switch,
	};

	sprintf(shape.function.pci, "0000:%02x:00.0", node->is_switch ? 0x80 : node->index);
	return shape;
}

static bool has_default_shape(const struct sib_node *node)
{
	struct sib_shape shape = default_shape(node);
	const struct sib_port *p;

	for (p = node->port; p <= node->port + node->nports; p++)
		if (p->shape.representor || p->shape.port_guid != be64_to_cpu(p->guids[0]))
			return false;
	return !memcmp(&node->shape, &shape, sizeof(shape));
}

/* hca1 leaves PerfMgt to userspace; every other node's driver answers it. */
static void set_defaults(struct sib_node *node)
{
	struct sib_port *p;

	node->shape = default_shape(node);
	node->does = (struct sib_behaviour){ .driver_pma = strcmp(node->name, "hca1") != 0 };
	for (p = node->port; p <= node->port + node->nports; p++) {
		p->shape = (struct sib_port_shape){ .port_guid = be64_to_cpu(p->guids[0]) };
		p->link = (struct sib_link){
			.width = IB_WIDTH_4X, .width_enabled = 3, .width_supported = 3,
			.speed = IB_SPEED_QDR, .speed_enabled = 7, .speed_supported = 7,
		};
		if (p->peer && !node->is_switch)
			p->peer->link = p->link;
		memset(p->counter, 0, sizeof(p->counter));
		memset(p->hw_counter, 0, sizeof(p->hw_counter));
	}
}

static int restore_defaults(struct sib_node *node)
{
	if (!has_default_shape(node))
		sib_remove_device(node);
	spin_lock_irq(&sib_lock);
	set_defaults(node);
	spin_unlock_irq(&sib_lock);
	return node->dev ? 0 : sib_add_device(node);
}

static int set_link(struct sib_port *p, u8 state)
{
	if (!p->peer)
		return -EINVAL;
	if ((state == IB_PORT_DOWN) == (sib_state(p) == IB_PORT_DOWN))
		return 0;
	p->counter[SIB_LINK_DOWNED] += state == IB_PORT_DOWN;
	p->peer->counter[SIB_LINK_DOWNED] += state == IB_PORT_DOWN;
	sib_set_state(p, state);
	sib_set_state(p->peer, state);
	return 0;
}

static void end_flap(struct work_struct *work)
{
	struct sib_port *p = container_of(work, struct sib_port, end_of_flap.work);

	spin_lock_irq(&sib_lock);
	set_link(p, p->state_before_flap);
	spin_unlock_irq(&sib_lock);
}

static int flap(struct sib_port *p, u64 ms)
{
	if (!p->peer || sib_state(p) == IB_PORT_DOWN)
		return -EINVAL;
	p->state_before_flap = sib_state(p);
	set_link(p, IB_PORT_DOWN);
	if (!ms)
		return set_link(p, p->state_before_flap);
	mod_delayed_work(system_wq, &p->end_of_flap, msecs_to_jiffies(ms));
	return 0;
}

/* What both ends of a cable have in common. False for any other name. */
static bool set_trained(struct sib_link *link, const char *name, u64 value)
{
	if (!strcmp(name, "width") && is_power_of_2(value) && value <= IB_WIDTH_2X) {
		link->width = value;
		link->width_enabled |= value;
		link->width_supported |= value;
	} else if (!strcmp(name, "speed") && is_power_of_2(value) && value <= SIB_SPEED_XDR) {
		link->speed = value;
		link->speed_enabled |= value;
		link->speed_supported |= value;
	} else if (!strcmp(name, "fec")) {
		link->fec = value;
	} else {
		return false;
	}
	return true;
}

static int set_on_port(struct sib_port *p, const char *name, u64 value)
{
	u64 *shape = find_member(p, port_shapes, name);
	u64 *stored = shape ?: find_member(p, link_masks, name) ?: find_counter(p, name);
	u32 index;

	if (shape && p->node->dev)
		return -EBUSY;
	if (stored) {
		*stored = value;
	} else if (set_trained(&p->link, name, value)) {
		if (p->peer)
			set_trained(&p->peer->link, name, value);
	} else if (!strcmp(name, "link")) {
		return set_link(p, value ? IB_PORT_INIT : IB_PORT_DOWN);
	} else if (!strcmp(name, "flap")) {
		return flap(p, value);
	} else if (!strcmp(name, "lid")) {
		p->info.lid = cpu_to_be16(value);
		sib_port_event(p, IB_EVENT_LID_CHANGE);
	} else if (sscanf(name, "pkey%u", &index) == 1 && index < SIB_PKEYS) {
		p->pkeys[index] = cpu_to_be16(value);
		sib_port_event(p, IB_EVENT_PKEY_CHANGE);
	} else if (sscanf(name, "guid%u", &index) == 1 && index && index < SIB_GUIDS) {
		p->guids[index] = cpu_to_be64(value);
		sib_port_event(p, IB_EVENT_GID_CHANGE);
	} else {
		return -EINVAL;
	}
	return 0;
}

static int set_text(const struct sib_node *node, char *field, const char *text)
{
	if (node->dev)
		return -EBUSY;
	strscpy_pad(field, text, sizeof(node->shape.function.driver));
	return 0;
}

static int set_shape(struct sib_node *node, u64 *member, u64 value)
{
	struct sib_port *p;

	if (node->dev)
		return -EBUSY;
	*member = value;
	if (member == &node->shape.node_guid)
		for (p = node->port; p <= node->port + node->nports; p++)
			p->shape.port_guid = value && !node->is_switch ? value + p->num : value;
	if (member == &node->shape.omni_path && value)
		set_text(node, node->shape.function.driver, "hfi1");
	return 0;
}

static int set_on_node(struct sib_node *node, const char *name, u64 value)
{
	u64 *shape = find_member(node, node_shapes, name), *behaviour = find_member(node, behaviours, name);
	struct sib_qp *qp;
	unsigned long qpn;

	if (shape)
		return set_shape(node, shape, value);
	if (behaviour) {
		*behaviour = value;
		if (behaviour == &node->does.drop_every)
			node->drop_count = 0;
	} else if (!strcmp(name, "fail_qps")) {
		xa_for_each(&node->qps, qpn, qp)
			sib_fail_qp(qp);
	} else if (!strcmp(name, "device_fatal")) {
		sib_port_event(&node->port[0], IB_EVENT_DEVICE_FATAL);
	} else {
		return -EINVAL;
	}
	return 0;
}

int sib_apply_setting(struct sib_node *node, struct sib_port *port, const char *name, const char *text)
{
	u64 value;
	int err;

	if (!port && !strcmp(name, "driver"))
		return set_text(node, node->shape.function.driver, text);
	if (!port && !strcmp(name, "pci"))
		return set_text(node, node->shape.function.pci, text);
	if (kstrtou64(text, 0, &value))
		return -EINVAL;
	if (!strcmp(name, "present"))
		return value ? sib_add_device(node) : sib_remove_device(node);
	if (!port && !strcmp(name, "defaults"))
		return restore_defaults(node);
	spin_lock_irq(&sib_lock);
	err = port ? set_on_port(port, name, value) : set_on_node(node, name, value);
	spin_unlock_irq(&sib_lock);
	return err;
}

void sib_init_settings(struct sib_node *node)
{
	int i;

	for (i = 0; i <= node->nports; i++)
		INIT_DELAYED_WORK(&node->port[i].end_of_flap, end_flap);
	set_defaults(node);
}

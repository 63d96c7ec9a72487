// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The wire: a send is checked and delivered at once, under sib_lock. */
#include "softib.h"

#define PERMISSIVE_LID 0xffff
#define HEADER_BYTES 32 /* LRH, BTH, DETH and ICRC */

struct packet {
	u16 slid, dlid, pkey;
	u32 src_qp, dest_qp, qkey, length;
	u8 sl;
	bool has_grh, solicited;
	struct ib_grh grh; /* directly before the payload, as in a receive buffer */
	u8 payload[SIB_MTU];
};

static struct packet packet;

static u32 unpolled(const struct sib_cq *cq)
{
	struct rvt_cq_wc *ring = cq->user.mem;
	u32 slots = cq->ib.cqe + 1;

	return (cq->head + slots - (ring ? smp_load_acquire(&ring->tail.val) : cq->tail)) % slots;
}

static void add_completion(struct ib_cq *ib, const struct ib_wc *wc)
{
	struct sib_cq *cq = to_sib(cq, ib);
	struct rvt_cq_wc *ring = cq->user.mem;
	u32 next = (cq->head + 1) % (ib->cqe + 1);
	bool solicited = wc->status != IB_WC_SUCCESS || (wc->opcode == IB_WC_RECV && packet.solicited);

	if (unpolled(cq) == ib->cqe) {
		struct ib_event overrun = { .device = ib->device, .element.cq = ib, .event = IB_EVENT_CQ_ERR };

		if (ib->event_handler)
			ib->event_handler(&overrun, ib->cq_context);
		sib_fail_qp(to_sib(qp, wc->qp));
		return;
	}
	if (ring) {
		ring->uqueue[cq->head] = (struct ib_uverbs_wc){
			.wr_id = wc->wr_id, .status = wc->status, .opcode = wc->opcode,
			.byte_len = wc->byte_len, .qp_num = wc->qp->qp_num, .src_qp = wc->src_qp,
			.wc_flags = wc->wc_flags, .pkey_index = wc->pkey_index, .slid = wc->slid,
			.sl = wc->sl, .dlid_path_bits = wc->dlid_path_bits,
		};
		smp_store_release(&ring->head.val, next);
	} else {
		cq->kernel[cq->head] = *wc;
	}
	cq->head = next;
	cq->added++;
	if ((cq->armed & IB_CQ_NEXT_COMP) || (cq->armed && solicited)) {
		cq->armed = 0;
		ib->comp_handler(ib, ib->cq_context);
	}
}

/* Copies between `data` and one scatter entry. False where the entry's key does not cover it. */
static bool copy_sge(struct sib_qp *qp, u64 addr, u32 lkey, void *data, u32 length, bool to_sge)
{
	struct sib_mr *mr;

	if (!qp->user) {
		memcpy(to_sge ? (void *)addr : data, to_sge ? data : (void *)addr, length);
		return true;
	}
	mr = xa_load(&qp->port->node->mrs, lkey);
	if (!mr || mr->ib.pd != qp->ib.pd || (to_sge && !mr->writable) ||
	    addr < mr->start || length > mr->length || addr - mr->start > mr->length - length)
		return false;
	while (length) {
		u32 part = min_t(u32, length, PAGE_SIZE - offset_in_page(addr));
		void *mem = page_address(mr->pages[PFN_DOWN(addr) - PFN_DOWN(mr->start)]) + offset_in_page(addr);

		memcpy(to_sge ? mem : data, to_sge ? data : mem, part);
		addr += part;
		data += part;
		length -= part;
	}
	return true;
}

static struct rvt_rwqe *peek_receive(struct sib_qp *qp)
{
	struct rvt_rwq *rq = qp->rq.mem;
	u32 tail = READ_ONCE(rq->tail.val);

	if (tail > qp->cap.max_recv_wr || tail == smp_load_acquire(&rq->head.val))
		return NULL;
	return sib_rq_entry(qp, tail);
}

static void finish_receive(struct sib_qp *qp, struct rvt_rwqe *entry, struct ib_wc *wc)
{
	struct rvt_rwq *rq = qp->rq.mem;

	wc->wr_id = entry->wr_id;
	wc->qp = &qp->ib;
	wc->opcode = IB_WC_RECV;
	smp_store_release(&rq->tail.val, (rq->tail.val + 1) % (qp->cap.max_recv_wr + 1));
	add_completion(qp->ib.recv_cq, wc);
}

void sib_flush(struct sib_qp *qp)
{
	u32 left = qp->cap.max_recv_wr; /* the process can refill the ring meanwhile */
	struct rvt_rwqe *entry;

	while (left-- && (entry = peek_receive(qp)))
		finish_receive(qp, entry, &(struct ib_wc){ .status = IB_WC_WR_FLUSH_ERR });
}

void sib_fail_qp(struct sib_qp *qp)
{
	struct ib_event fatal = { .device = qp->ib.device, .element.qp = &qp->ib, .event = IB_EVENT_QP_FATAL };

	if (qp->state == IB_QPS_ERR)
		return;
	qp->state = IB_QPS_ERR;
	sib_flush(qp);
	if (qp->ib.event_handler)
		qp->ib.event_handler(&fatal, qp->ib.qp_context);
}

/* Two limited members of a partition cannot talk. */
static bool pkeys_match(u16 a, u16 b)
{
	return (a & 0x7fff) && (a & 0x7fff) == (b & 0x7fff) && ((a | b) & 0x8000);
}

static int accepted_pkey_index(struct sib_qp *qp)
{
	const __be16 *table = qp->port->pkeys;
	int i;

	if (qp->ib.qp_type == IB_QPT_SMI)
		return 0;
	if (qp->ib.qp_type == IB_QPT_UD) /* a completion's index is defined for the GSI only */
		return pkeys_match(be16_to_cpu(table[qp->pkey_index]), packet.pkey) ? 0 : -1;
	for (i = 0; i < SIB_PKEYS; i++)
		if (pkeys_match(be16_to_cpu(table[i]), packet.pkey))
			return i;
	return -1;
}

static bool owns_gid(const struct sib_port *port, const union ib_gid *gid)
{
	u64 guid = be64_to_cpu(gid->global.interface_id);
	int i;

	if (gid->global.subnet_prefix != port->info.gid_prefix && gid->global.subnet_prefix != SIB_LINK_LOCAL_PREFIX)
		return false;
	for (i = 0; i < SIB_GUIDS; i++)
		if (guid && port->guids[i] == gid->global.interface_id)
			return true;
	return guid == port->shape.port_guid ||
	       (guid == IB_SA_WELL_KNOWN_GUID && (be32_to_cpu(port->info.cap_mask) & IB_PORT_SM));
}

static enum ib_wc_status scatter(struct sib_qp *qp, const struct rvt_rwqe *entry)
{
	u32 left = sizeof(packet.grh) + packet.length;
	void *data = &packet.grh;
	int i;

	for (i = 0; left && i < min_t(u32, entry->num_sge, qp->cap.max_recv_sge); i++) {
		const struct rvt_wqe_sge *sge = &entry->sg_list[i];
		u32 part = min(left, sge->length);

		if (!copy_sge(qp, sge->addr, sge->lkey, data, part, true))
			return IB_WC_LOC_PROT_ERR;
		data += part;
		left -= part;
	}
	return left ? IB_WC_LOC_LEN_ERR : IB_WC_SUCCESS;
}

static bool is_vendor_class(u8 class)
{
	return class >= IB_MGMT_CLASS_VENDOR_RANGE2_START && class <= IB_MGMT_CLASS_VENDOR_RANGE2_END;
}

static void receive(struct sib_port *port)
{
	struct sib_node *node = port->node;
	struct sib_qp *qp = packet.dest_qp < 2 ? port->special_qp[packet.dest_qp] :
						 xa_load(&node->qps, packet.dest_qp);
	struct rvt_rwqe *entry;
	struct ib_wc wc;
	int pkey_index;

	if (packet.dest_qp && node->does.drop_every && ++node->drop_count % node->does.drop_every == 0)
		return;
	if (packet.dest_qp > 1 && node->does.drop_ud)
		return;
	if (packet.dest_qp == 1 && node->does.drop_discovery && is_vendor_class(packet.payload[1]))
		return;
	if (!qp || qp->port != port || qp->state < IB_QPS_RTR || qp->state == IB_QPS_ERR ||
	    (packet.dest_qp < 2 && !node->takes_mads) ||
	    (packet.dest_qp && node->shape.smi_only) || (packet.has_grh && !owns_gid(port, &packet.grh.dgid))) {
		port->no_qp_drops++;
		return;
	}
	pkey_index = accepted_pkey_index(qp);
	if (pkey_index < 0) {
		port->pkey_drops++;
		return;
	}
	if (packet.dest_qp && packet.qkey != qp->qkey) {
		port->qkey_drops++;
		return;
	}
	entry = peek_receive(qp);
	/* ib_mad never reposts a buffer that completes in error, so it gets nothing longer than a MAD. */
	if (!entry || (packet.dest_qp < 2 && packet.length > IB_MGMT_MAD_SIZE)) {
		port->no_buffer_drops++;
		return;
	}
	port->gsi_rx += packet.dest_qp == 1;
	port->ud_rx += packet.dest_qp > 1;
	wc = (struct ib_wc){
		.status = scatter(qp, entry), .byte_len = sizeof(packet.grh) + packet.length,
		.src_qp = packet.src_qp, .slid = packet.slid, .sl = packet.sl,
		.dlid_path_bits = packet.dlid == PERMISSIVE_LID ? 0 : packet.dlid & sib_lmc_mask(port),
		.pkey_index = pkey_index, .port_num = port->num,
		.wc_flags = packet.has_grh ? IB_WC_GRH : 0,
	};
	finish_receive(qp, entry, &wc);
	/* A datagram longer than its buffer takes a process's QP down, the harshest legal outcome. */
	if (wc.status != IB_WC_SUCCESS && qp->user) {
		qp->state = IB_QPS_ERR;
		sib_flush(qp);
	}
}

static void count_hop(struct sib_port *from)
{
	u32 words = (HEADER_BYTES + packet.length + (packet.has_grh ? sizeof(packet.grh) : 0) + 3) / 4;

	from->counter[SIB_XMIT_DATA] += words;
	from->counter[SIB_XMIT_PACKETS]++;
	from->counter[SIB_UNICAST_XMIT_PACKETS]++;
	from->peer->counter[SIB_RCV_DATA] += words;
	from->peer->counter[SIB_RCV_PACKETS]++;
	from->peer->counter[SIB_UNICAST_RCV_PACKETS]++;
}

static bool carries_packet(const struct sib_port *port)
{
	return sib_state(port) >= (packet.dest_qp ? IB_PORT_ACTIVE : IB_PORT_INIT);
}

/* For a port that has no QP0, turns the packet into the SMA's reply. */
static bool firmware_answers(struct sib_port *port)
{
	struct ib_smp *smp = (struct ib_smp *)packet.payload;

	swap(packet.slid, packet.dlid);
	return (smp->method == IB_MGMT_METHOD_GET || smp->method == IB_MGMT_METHOD_SET) &&
	       sib_answer_smp(port->node, port->num, smp);
}

/*
 * The switch forwards and answers directed-route SMPs itself, as firmware does: ib_mad indexes
 * its per-port data with the external port, which a switch device does not have.
 */
static void cross_switch(struct sib_port *in)
{
	struct ib_smp *smp = (struct ib_smp *)packet.payload;
	struct sib_port *to;
	u8 exit = in->num;

	if (smp->hop_ptr < 1 || smp->hop_ptr > smp->hop_cnt || smp->hop_cnt >= IB_SMP_MAX_PATH_HOPS)
		return;
	if (ib_get_smp_direction(smp)) {
		exit = smp->return_path[--smp->hop_ptr];
	} else {
		smp->return_path[smp->hop_ptr] = in->num;
		if (smp->hop_ptr < smp->hop_cnt)
			exit = smp->initial_path[++smp->hop_ptr];
		else if (!sib_answer_smp(in->node, in->num, smp))
			return;
	}
	to = exit <= SIB_SWITCH_PORTS ? in->node->port[exit].peer : NULL;
	if (!to || !carries_packet(to))
		return;
	if (sib_has_qp0(to))
		receive(to);
	else if (smp->hop_ptr == smp->hop_cnt && firmware_answers(to))
		cross_switch(to->peer);
}

static void route(struct sib_port *from)
{
	struct sib_port *to;

	if (packet.dlid == PERMISSIVE_LID) {
		packet.slid = PERMISSIVE_LID;
		if (packet.dest_qp == 0 && from->peer && carries_packet(from))
			cross_switch(from->peer);
		return;
	}
	to = sib_port_by_lid(packet.dlid);
	if (!to || !carries_packet(from) || !carries_packet(to))
		return;
	if (to != from && from->peer)
		count_hop(from);
	if (to != from && to->peer)
		count_hop(to->peer);
	if (packet.dest_qp || sib_has_qp0(to))
		receive(to);
	else if (firmware_answers(to))
		route(to);
}

static enum ib_wc_status gather(struct sib_qp *qp, const struct ib_send_wr *wr)
{
	int i;

	if (qp->user && ud_wr(wr)->ah->pd != qp->ib.pd)
		return IB_WC_LOC_QP_OP_ERR;
	if (qp->user && qp->port->node->does.fail_sends) {
		qp->port->node->does.fail_sends--;
		return IB_WC_LOC_QP_OP_ERR;
	}
	packet.length = 0;
	for (i = 0; i < wr->num_sge; i++) {
		const struct ib_sge *sge = &wr->sg_list[i];

		if (sge->length > SIB_MTU - packet.length)
			return IB_WC_LOC_LEN_ERR;
		if (!copy_sge(qp, sge->addr, sge->lkey, packet.payload + packet.length, sge->length, false))
			return IB_WC_LOC_PROT_ERR;
		packet.length += sge->length;
	}
	return IB_WC_SUCCESS;
}

static void address(struct sib_qp *qp, const struct ib_ud_wr *wr)
{
	const struct sib_ah *ah = to_sib(ah, wr->ah);
	const struct ib_global_route *path = &ah->attr.grh;
	u16 pkey_index = qp->ib.qp_type == IB_QPT_GSI ? wr->pkey_index : qp->pkey_index;

	packet.slid = be16_to_cpu(qp->port->info.lid) | (rdma_ah_get_path_bits(&ah->attr) & sib_lmc_mask(qp->port));
	packet.dlid = rdma_ah_get_dlid(&ah->attr);
	packet.sl = ah->attr.sl;
	packet.pkey = be16_to_cpu(qp->port->pkeys[pkey_index % SIB_PKEYS]);
	packet.src_qp = qp->ib.qp_num;
	packet.dest_qp = wr->remote_qpn;
	packet.qkey = wr->remote_qkey & IB_QP_SET_QKEY ? qp->qkey : wr->remote_qkey;
	packet.solicited = wr->wr.send_flags & IB_SEND_SOLICITED;
	packet.has_grh = ah->attr.ah_flags & IB_AH_GRH;
	memset(&packet.grh, 0xa5, sizeof(packet.grh)); /* undefined without a GRH */
	if (packet.has_grh)
		packet.grh = (struct ib_grh){
			.version_tclass_flow = cpu_to_be32(6 << 28 | path->traffic_class << 20 | (path->flow_label & 0xfffff)),
			.paylen = cpu_to_be16(packet.length + HEADER_BYTES - 8), .next_hdr = 0x1b,
			.hop_limit = path->hop_limit, .sgid = ah->sgid, .dgid = path->dgid,
		};
}

static int send_one(struct sib_qp *qp, const struct ib_send_wr *wr)
{
	struct ib_wc wc = { .wr_id = wr->wr_id, .qp = &qp->ib, .opcode = IB_WC_SEND, .status = IB_WC_WR_FLUSH_ERR };
	struct sib_cq *cq = to_sib(cq, qp->ib.send_cq);
	u32 slots = qp->cap.max_send_wr;

	if (qp->state < IB_QPS_RTS || wr->opcode != IB_WR_SEND || wr->num_sge > qp->cap.max_send_sge ||
	    (wr->send_flags & IB_SEND_INLINE))
		return -EINVAL;
	/* A slot is free once the completion of its send, or of a later one, has been polled. */
	if (qp->unsignaled >= slots || qp->freed_by[qp->next_slot] + unpolled(cq) > cq->added)
		return -ENOMEM;
	if (qp->state == IB_QPS_RTS) {
		wc.status = gather(qp, wr);
		if (wc.status == IB_WC_SUCCESS) {
			address(qp, ud_wr(wr));
			route(qp->port);
		} else {
			qp->state = IB_QPS_SQE;
		}
	}
	qp->next_slot = (qp->next_slot + 1) % slots;
	qp->unsignaled++;
	if (wc.status != IB_WC_SUCCESS || qp->signal_all || (wr->send_flags & IB_SEND_SIGNALED)) {
		add_completion(&cq->ib, &wc);
		for (; qp->unsignaled; qp->unsignaled--)
			qp->freed_by[(qp->next_slot + slots - qp->unsignaled) % slots] = cq->added;
	}
	return 0;
}

int sib_post_send(struct ib_qp *ib, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	unsigned long flags;
	int err = 0;

	spin_lock_irqsave(&sib_lock, flags);
	while (wr && !(err = send_one(to_sib(qp, ib), wr)))
		wr = wr->next;
	spin_unlock_irqrestore(&sib_lock, flags);
	if (err)
		*bad = wr;
	return err;
}

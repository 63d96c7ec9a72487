// The functions of libibverbs and VerbsPort that the UD data path calls, on a MemoryNic.
#include "memory_nic/memory_nic.hpp"
#include "rdma/verbs_port.hpp"

namespace provider {

// The benchmark leaves these out of its count, by name.
struct Doorway {
  static int poll_cq(ibv_cq* cq, int most, ibv_wc* into) {
    return MemoryNic::only().poll(cq->cq_context != nullptr, most, into);
  }

  static int post_send(ibv_qp* /*qp*/, ibv_send_wr* chain, ibv_send_wr** /*refused*/) {
    MemoryNic::only().post_send(chain);
    return 0;
  }

  static int post_recv(ibv_qp* /*qp*/, ibv_recv_wr* chain, ibv_recv_wr** /*refused*/) {
    MemoryNic::only().post_receive(chain);
    return 0;
  }
};

namespace {

ibv_context* context() {
  static ibv_context only{
      .ops = {.poll_cq = Doorway::poll_cq, .post_send = Doorway::post_send, .post_recv = Doorway::post_recv}};
  return &only;
}

template <typename T>
int destroy(T* object) {
  delete object;
  return 0;
}

}  // namespace
}  // namespace provider

using provider::MemoryNic;

pmad::VerbsPort::VerbsPort(PortId id) : id_(std::move(id)) {}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the real one is not
pmad::AddressHandle pmad::VerbsPort::create_handle(const Path& path) const {
  return AddressHandle(MemoryNic::only().create_handle(raw(path.lid)));
}

// The parentheses keep a macro of the same name away.
ibv_mr*(ibv_reg_mr)(ibv_pd* /*pd*/, void* /*addr*/, size_t /*length*/, int /*access*/) {
  return new ibv_mr{};
}
ibv_mr* ibv_reg_mr_iova2(ibv_pd* /*pd*/, void* /*addr*/, size_t /*length*/, uint64_t /*iova*/,
                         unsigned /*access*/) {
  return new ibv_mr{};
}
ibv_cq* ibv_create_cq(ibv_context* /*context*/, int /*cqe*/, void* cq_context, ibv_comp_channel* /*channel*/,
                      int /*comp_vector*/) {
  return new ibv_cq{.context = provider::context(), .cq_context = cq_context};
}
ibv_qp* ibv_create_qp(ibv_pd* /*pd*/, ibv_qp_init_attr* /*qp_init_attr*/) {
  return new ibv_qp{.context = provider::context(), .qp_num = 77};
}
int ibv_modify_qp(ibv_qp* /*qp*/, ibv_qp_attr* attr, int /*attr_mask*/) {
  if (attr->qp_state == IBV_QPS_RESET) MemoryNic::only().reset();
  return 0;
}
int ibv_destroy_qp(ibv_qp* qp) {
  MemoryNic::only().reset();
  return provider::destroy(qp);
}
int ibv_destroy_ah(ibv_ah* ah) {
  MemoryNic::only().destroy_handle(ah);
  return 0;
}
int ibv_destroy_cq(ibv_cq* cq) { return provider::destroy(cq); }
int ibv_dereg_mr(ibv_mr* mr) { return provider::destroy(mr); }

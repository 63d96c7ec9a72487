#include "harness/endpoint.hpp"

#include <arpa/inet.h>

#include <cstring>
#include <thread>
#include <utility>

namespace lab {
namespace {

template <typename T, typename Release>
std::shared_ptr<T> own(T* object, Release release) {
  if (object == nullptr) throw std::system_error(errno, std::generic_category(), typeid(T).name());
  return {object, release};
}

void check(int error, const char* what) {
  if (error != 0) throw std::system_error(error, std::generic_category(), what);
}

std::shared_ptr<ibv_context> open_device(const std::string& name) {
  const auto list = own(ibv_get_device_list(nullptr), ibv_free_device_list);
  for (ibv_device** device = list.get(); *device != nullptr; ++device) {
    if (name == ibv_get_device_name(*device)) return own(ibv_open_device(*device), ibv_close_device);
  }
  throw std::runtime_error("no device " + name);
}

std::string gid_text(const uint8_t* bytes) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, bytes, text.data(), text.size());
}

Way way_back(const ibv_wc& completion, std::span<const uint8_t> grh) {
  Way way{.lid = completion.slid,
          .qp = completion.src_qp,
          .sl = completion.sl,
          .path_bits = completion.dlid_path_bits};
  if ((completion.wc_flags & IBV_WC_GRH) == 0) return way;
  if (grh[0] >> 4 == 6) {
    way.gid = gid_text(&grh[8]);
    way.own_gid = gid_text(&grh[24]);
    way.traffic_class = static_cast<uint8_t>(peek(grh, 0, 4) >> 20);
    way.flow_label = peek(grh, 0, 4) & 0xfffff;
  } else {
    way.gid = fmt::format("::ffff:{}", fmt::join(grh.subspan(32, 4), "."));
    way.own_gid = fmt::format("::ffff:{}", fmt::join(grh.subspan(36, 4), "."));
  }
  return way;
}

}  // namespace

Way Way::at(uint32_t other_qp) const {
  Way way = *this;
  way.qp = other_qp;
  return way;
}

std::ostream& operator<<(std::ostream& out, const Way& way) {
  return out << fmt::format("LID {} QP {} SL {} path bits {} GID {} own {} TC {} FL {}", way.lid, way.qp,
                            way.sl, way.path_bits, way.gid, way.own_gid, way.traffic_class, way.flow_label);
}

Endpoint::Endpoint(const std::string& port, uint16_t pkey, uint32_t qkey)
    : port_(static_cast<uint8_t>(std::stoi(port.substr(port.find('/') + 1)))),
      qkey_(qkey),
      memory_((kDepth * kSlotSize) + kSendSpace),
      context_(open_device(port.substr(0, port.find('/')))),
      pd_(own(ibv_alloc_pd(context_.get()), ibv_dealloc_pd)),
      region_(own(ibv_reg_mr(pd_.get(), memory_.data(), memory_.size(), unsigned{IBV_ACCESS_LOCAL_WRITE}),
                  ibv_dereg_mr)),
      receive_cq_(own(ibv_create_cq(context_.get(), kDepth, nullptr, nullptr, 0), ibv_destroy_cq)),
      send_cq_(own(ibv_create_cq(context_.get(), kDepth, nullptr, nullptr, 0), ibv_destroy_cq)) {
  ibv_qp_init_attr shape{
      .send_cq = send_cq_.get(),
      .recv_cq = receive_cq_.get(),
      .cap = {.max_send_wr = kDepth, .max_recv_wr = kDepth, .max_send_sge = 1, .max_recv_sge = 1},
      .qp_type = IBV_QPT_UD};
  qp_ = own(ibv_create_qp(pd_.get(), &shape), ibv_destroy_qp);
  start(pkey, qkey);
  for (uint64_t index = 0; index < kDepth; ++index) repost(std::array{ibv_wc{.wr_id = index}});
}

void Endpoint::start(uint16_t pkey, uint32_t qkey) {
  const int index = ibv_get_pkey_index(context_.get(), port_, htons(pkey));
  if (index < 0) throw std::runtime_error(fmt::format("no P_Key {:#x}", pkey));
  ibv_qp_attr state{
      .qp_state = IBV_QPS_INIT, .qkey = qkey, .pkey_index = static_cast<uint16_t>(index), .port_num = port_};
  check(ibv_modify_qp(qp_.get(), &state, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_QKEY),
        "INIT");
  state.qp_state = IBV_QPS_RTR;
  check(ibv_modify_qp(qp_.get(), &state, IBV_QP_STATE), "RTR");
  state.qp_state = IBV_QPS_RTS;
  check(ibv_modify_qp(qp_.get(), &state, IBV_QP_STATE | IBV_QP_SQ_PSN), "RTS");
}

void Endpoint::repost(std::span<const ibv_wc> completions) {
  for (size_t index = 0; index < completions.size(); ++index) {
    const uint64_t id = completions[index].wr_id;
    receive_parts_[index] = {reinterpret_cast<uintptr_t>(slot(id).data()), kSlotSize, region_->lkey};
    receives_[index] = {id, index + 1 < completions.size() ? &receives_[index + 1] : nullptr,
                        &receive_parts_[index], 1};
  }
  ibv_recv_wr* refused = nullptr;
  check(ibv_post_recv(qp_.get(), receives_.data(), &refused), "post_recv");
}

uint8_t Endpoint::index_of_gid(const std::string& gid) const {
  if (gid.empty()) return 0;
  for (uint8_t index = 0; index < 64; ++index) {
    ibv_gid entry{};
    if (ibv_query_gid(context_.get(), port_, index, &entry) == 0 && gid_text(std::begin(entry.raw)) == gid)
      return index;
  }
  throw std::runtime_error("no local GID " + gid);
}

Endpoint::Handle Endpoint::handle_for(const Way& to) {
  ibv_ah_attr route{.dlid = to.lid, .sl = to.sl, .src_path_bits = to.path_bits, .port_num = port_};
  if (!to.gid.empty()) {
    route.is_global = 1;
    route.grh = {.flow_label = to.flow_label,
                 .sgid_index = index_of_gid(to.own_gid),
                 .hop_limit = 64,
                 .traffic_class = to.traffic_class};
    inet_pton(AF_INET6, to.gid.c_str(), std::begin(route.grh.dgid.raw));
  }
  return own(ibv_create_ah(pd_.get(), &route), ibv_destroy_ah);
}

void Endpoint::push(std::span<const uint8_t> packet, ibv_ah* handle, uint32_t qp) {
  if (send_space_used_ + packet.size() > kSendSpace) send_space_used_ = 0;
  uint8_t* const copy = &memory_[(kDepth * kSlotSize) + send_space_used_];
  send_space_used_ += packet.size();
  std::memcpy(copy, packet.data(), packet.size());

  send_parts_[pushed_] = {reinterpret_cast<uintptr_t>(copy), static_cast<uint32_t>(packet.size()),
                          region_->lkey};
  ibv_send_wr& send = sends_[pushed_];
  send.next = sends_.data() + pushed_ + 1;
  send.sg_list = &send_parts_[pushed_];
  send.num_sge = 1;
  send.opcode = IBV_WR_SEND;
  send.send_flags = ++unsignalled_ % kBatch == 0 ? unsigned{IBV_SEND_SIGNALED} : 0U;
  send.wr.ud = {handle, qp, qkey_};
  if (++pushed_ == sends_.size()) flush();
}

void Endpoint::flush() {
  if (pushed_ == 0) return;
  sends_[std::exchange(pushed_, 0) - 1].next = nullptr;
  ibv_send_wr* refused = nullptr;
  check(ibv_post_send(qp_.get(), sends_.data(), &refused), "post_send");
  if (unsignalled_ < kBatch) return;
  unsignalled_ %= kBatch;
  std::array<ibv_wc, 4> done{};
  ibv_poll_cq(send_cq_.get(), done.size(), done.data());
}

void Endpoint::send(std::span<const uint8_t> packet, const Way& to) {
  if (!last_handle_ || last_way_.at(to.qp) != to) last_handle_ = handle_for(to);
  last_way_ = to;
  push(packet, last_handle_.get(), to.qp);
  flush();
}

std::optional<Arrival> Endpoint::receive(Clock::duration patience) {
  std::optional<Arrival> arrival;
  const auto take = [&](std::span<const uint8_t> packet, const ibv_wc& completion) {
    arrival = {{packet.begin(), packet.end()}, way_back(completion, slot(completion.wr_id))};
  };
  for (const auto deadline = Clock::now() + patience; poll(take, 1) == 0 && Clock::now() < deadline;) {
    std::this_thread::sleep_for(200us);
  }
  return arrival;
}

std::optional<Arrival> Endpoint::try_ask(const Packet& request, const Way& to, Clock::duration patience) {
  send(request, to);
  const auto deadline = Clock::now() + patience;
  while (auto arrival = receive(deadline - Clock::now())) {
    if (tid_of(arrival->packet) == tid_of(request)) return arrival;
  }
  return std::nullopt;
}

Arrival Endpoint::exchange(const Packet& request, const Way& to) {
  if (auto arrival = try_ask(request, to, 3s)) return *arrival;
  throw std::runtime_error(fmt::format("no reply from LID {} {} QP {}", to.lid, to.gid, to.qp));
}

}  // namespace lab

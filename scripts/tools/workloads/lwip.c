// Sends text to its own address by TCP, and in fragmented UDP datagrams, over
// an Ethernet that loses some frames.
#include "lwip/etharp.h"
#include "lwip/init.h"
#include "lwip/tcp.h"
#include "lwip/timeouts.h"
#include "lwip/udp.h"
#include "netif/ethernet.h"
#include "workload.h"

enum { PORT = 7, QUEUE = 64, DATAGRAM = 3000 };
static char text[300000];
static struct netif interface;
static struct pbuf *wire[QUEUE];
static unsigned frames_sent, frames_taken, now, written, received, datagrams;
static int is_closed;

u32_t sys_now(void) { return now; }
unsigned lwip_port_rand(void) { return random_below(1 << 30); }

static err_t transmit(struct netif *from, struct pbuf *frame) {
  if (random_below(40) == 0)
    return ERR_OK;
  REQUIRE(frames_sent - frames_taken < QUEUE);
  REQUIRE(wire[frames_sent++ % QUEUE] = pbuf_clone(PBUF_RAW, PBUF_POOL, frame));
  return ERR_OK;
}

static err_t set_up(struct netif *new) {
  new->output = etharp_output;
  new->linkoutput = transmit;
  new->mtu = 1500;
  new->hwaddr_len = 6;
  new->hwaddr[0] = 2;
  new->flags = NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_LINK_UP;
  return ERR_OK;
}

static void pass_time(void) {
  for (unsigned end = frames_sent; frames_taken != end;)
    ethernet_input(wire[frames_taken++ % QUEUE], &interface);
  now += 20;
  REQUIRE(now < 10000000);
  sys_check_timeouts();
}

static err_t on_segment(void *unused, struct tcp_pcb *pcb, struct pbuf *data,
                        err_t error) {
  if (!data) {
    is_closed = 1;
    return tcp_close(pcb);
  }
  REQUIRE(!pbuf_memcmp(data, 0, text + received, data->tot_len));
  received += data->tot_len;
  tcp_recved(pcb, data->tot_len);
  pbuf_free(data);
  return ERR_OK;
}

static err_t on_connection(void *unused, struct tcp_pcb *pcb, err_t error) {
  tcp_recv(pcb, on_segment);
  return ERR_OK;
}

static void on_datagram(void *unused, struct udp_pcb *pcb, struct pbuf *data,
                        const ip_addr_t *from, u16_t port) {
  REQUIRE(data->tot_len == DATAGRAM && !pbuf_memcmp(data, 0, text, DATAGRAM));
  datagrams++;
  pbuf_free(data);
}

static void stream(const ip_addr_t *address) {
  struct tcp_pcb *listener = tcp_new(), *sender = tcp_new();
  REQUIRE(!tcp_bind(listener, address, PORT));
  tcp_accept(tcp_listen(listener), on_connection);
  REQUIRE(!tcp_connect(sender, address, PORT, NULL));
  while (written < sizeof text) {
    unsigned size = 1 + random_below(2000);
    size = LWIP_MIN(size, LWIP_MIN(sizeof text - written, tcp_sndbuf(sender)));
    if (!tcp_write(sender, text + written, size,
                   size % 2 ? TCP_WRITE_FLAG_COPY : 0))
      written += size;
    tcp_output(sender);
    pass_time();
  }
  REQUIRE(!tcp_close(sender));
  while (!is_closed)
    pass_time();
  REQUIRE(received == sizeof text);
}

static void send_datagrams(const ip_addr_t *address) {
  struct udp_pcb *pcb = udp_new();
  REQUIRE(!udp_bind(pcb, address, PORT));
  udp_recv(pcb, on_datagram, NULL);
  for (int i = 0; i < 50; i++) {
    struct pbuf *data = pbuf_alloc(PBUF_TRANSPORT, DATAGRAM, PBUF_RAM);
    REQUIRE(data && !pbuf_take(data, text, DATAGRAM));
    REQUIRE(!udp_sendto(pcb, data, address, PORT));
    pbuf_free(data);
    pass_time();
  }
  REQUIRE(datagrams > 25);
}

int main(void) {
  ip_addr_t address = IPADDR4_INIT_BYTES(192, 0, 2, 1),
            mask = IPADDR4_INIT_BYTES(255, 255, 255, 0);
  fill_with_text(text, sizeof text);
  lwip_init();
  REQUIRE(netif_add(&interface, &address, &mask, IP4_ADDR_ANY4, NULL, set_up,
                    ethernet_input));
  netif_set_up(&interface);
  stream(&address);
  send_datagrams(&address);
  printf("%u bytes and %u datagrams in %u frames and %u ms\n", received,
         datagrams, frames_sent, now);
}

// Plays both a USB controller and its host: enumerates the device, has its
// serial port echo text, and writes and reads its disk.
#include "tusb.h"

#include "device/dcd.h"
#include "workload.h"

enum { SERIAL_OUT = 0x02, SERIAL_IN = 0x82, DISK_OUT = 0x03, DISK_IN = 0x83 };
enum { SECTOR = 512, SECTORS = 64, PACKET = 64 };
enum {
  CONFIGURATION_BYTES =
      TUD_CONFIG_DESC_LEN + TUD_CDC_DESC_LEN + TUD_MSC_DESC_LEN
};
static uint8_t text[SECTORS * SECTOR], disk[sizeof text], answer[sizeof text];

// The transfer that the stack has prepared on each endpoint.
static struct transfer {
  uint8_t *buffer;
  int size, is_ready;
} transfers[4][2];

static struct transfer *transfer_on(uint8_t endpoint) {
  return &transfers[tu_edpt_number(endpoint)][tu_edpt_dir(endpoint)];
}

bool dcd_edpt_xfer(uint8_t port, uint8_t endpoint, uint8_t *buffer,
                   uint16_t size) {
  *transfer_on(endpoint) = (struct transfer){buffer, size, 1};
  return true;
}

void dcd_set_address(uint8_t port, uint8_t address) {
  dcd_edpt_xfer(port, 0x80, NULL, 0);
}
bool dcd_edpt_open(uint8_t port, const tusb_desc_endpoint_t *endpoint) {
  return true;
}
void dcd_edpt_stall(uint8_t port, uint8_t endpoint) { REQUIRE(!"a stall"); }
void dcd_edpt_clear_stall(uint8_t port, uint8_t endpoint) {}
void dcd_edpt_close_all(uint8_t port) {}
void dcd_init(uint8_t port) {}
void dcd_int_enable(uint8_t port) {}
void dcd_int_disable(uint8_t port) {}

const uint8_t *tud_descriptor_device_cb(void) {
  static const tusb_desc_device_t device = {.bLength = sizeof device,
                                            .bDescriptorType = TUSB_DESC_DEVICE,
                                            .bcdUSB = 0x200,
                                            .bMaxPacketSize0 = PACKET,
                                            .bNumConfigurations = 1};
  return (const uint8_t *)&device;
}

const uint8_t *tud_descriptor_configuration_cb(uint8_t index) {
  static const uint8_t configuration[] = {
      TUD_CONFIG_DESCRIPTOR(1, 3, 0, CONFIGURATION_BYTES, 0, 100),
      TUD_CDC_DESCRIPTOR(0, 0, 0x81, 8, SERIAL_OUT, SERIAL_IN, PACKET),
      TUD_MSC_DESCRIPTOR(2, 0, DISK_OUT, DISK_IN, PACKET)};
  return configuration;
}

const uint16_t *tud_descriptor_string_cb(uint8_t index, uint16_t language) {
  return NULL;
}

int32_t tud_msc_read10_cb(uint8_t unit, uint32_t sector, uint32_t offset,
                          void *to, uint32_t size) {
  memcpy(to, disk + sector * SECTOR + offset, size);
  return size;
}

int32_t tud_msc_write10_cb(uint8_t unit, uint32_t sector, uint32_t offset,
                           uint8_t *from, uint32_t size) {
  memcpy(disk + sector * SECTOR + offset, from, size);
  return size;
}

void tud_msc_capacity_cb(uint8_t unit, uint32_t *count, uint16_t *size) {
  *count = SECTORS, *size = SECTOR;
}
void tud_msc_inquiry_cb(uint8_t unit, uint8_t vendor[8], uint8_t product[16],
                        uint8_t revision[4]) {
  memcpy(product, "RAM", 3);
}
bool tud_msc_test_unit_ready_cb(uint8_t unit) { return true; }
int32_t tud_msc_scsi_cb(uint8_t unit, const uint8_t command[16], void *buffer,
                        uint16_t size) {
  return -1;
}

// Moves so many bytes as the host, in as many transfers as the stack asks for.
static void move(uint8_t endpoint, void *data, int size) {
  struct transfer *transfer = transfer_on(endpoint);
  do {
    REQUIRE(transfer->is_ready);
    int part = size < transfer->size ? size : transfer->size;
    if (part && tu_edpt_dir(endpoint) == TUSB_DIR_IN)
      memcpy(data, transfer->buffer, part);
    else if (part)
      memcpy(transfer->buffer, data, part);
    transfer->is_ready = 0;
    dcd_event_xfer_complete(0, endpoint, part, XFER_RESULT_SUCCESS, false);
    tud_task();
    data = (uint8_t *)data + part, size -= part;
  } while (size);
}

static void request(uint8_t type, uint8_t code, uint16_t value, uint16_t size) {
  uint8_t setup[8] = {type, code, value, value >> 8, 0, 0, size};
  dcd_event_setup_received(0, setup, false);
  tud_task();
  if (size) {
    move(0x80, answer, size);
    show("answer", answer, size);
  }
  move(size ? 0x00 : 0x80, answer, 0);
}

static void command(uint8_t code, int sector, void *data, int size) {
  uint8_t endpoint = code == SCSI_CMD_WRITE_10 ? DISK_OUT : DISK_IN;
  msc_cbw_t block = {.signature = MSC_CBW_SIGNATURE,
                     .total_bytes = size,
                     .dir = endpoint & 0x80,
                     .cmd_len = 10,
                     .command = {code, [5] = sector, [8] = size / SECTOR}};
  msc_csw_t status;
  move(DISK_OUT, &block, sizeof block);
  move(endpoint, data, size);
  move(DISK_IN, &status, sizeof status);
  REQUIRE(status.status == MSC_CSW_STATUS_PASSED && !status.data_residue);
}

static void echo(void) {
  for (size_t at = 0, size; at + PACKET < sizeof text; at += size) {
    uint8_t packet[PACKET];
    size = 1 + random_below(PACKET - 1);
    move(SERIAL_OUT, text + at, size);
    REQUIRE(tud_cdc_read(packet, sizeof packet) == size);
    REQUIRE(tud_cdc_write(packet, size) == size &&
            tud_cdc_write_flush() == size);
    move(SERIAL_IN, answer, size);
    REQUIRE(!memcmp(answer, text + at, size));
  }
}

int main(void) {
  fill_with_text((char *)text, sizeof text);
  REQUIRE(tusb_init());
  dcd_event_bus_reset(0, TUSB_SPEED_FULL, false);
  request(0x80, TUSB_REQ_GET_DESCRIPTOR, TUSB_DESC_DEVICE << 8, 18);
  request(0x00, TUSB_REQ_SET_ADDRESS, 5, 0);
  request(0x80, TUSB_REQ_GET_DESCRIPTOR, TUSB_DESC_CONFIGURATION << 8,
          CONFIGURATION_BYTES);
  request(0x00, TUSB_REQ_SET_CONFIGURATION, 1, 0);
  request(0x21, CDC_REQUEST_SET_CONTROL_LINE_STATE, 3, 0);
  request(0xa1, CDC_REQUEST_GET_LINE_CODING, 0, 7);
  command(SCSI_CMD_INQUIRY, 0, answer, 36);
  command(SCSI_CMD_READ_CAPACITY_10, 0, answer + 36, 8);
  show("disk's description", answer, 44);
  for (int round = 0; round < 10; round++) {
    echo();
    for (int sector = 0; sector < SECTORS; sector += 4)
      command(SCSI_CMD_WRITE_10, sector, text + sector * SECTOR, 4 * SECTOR);
    command(SCSI_CMD_READ_10, 0, answer, sizeof answer);
    REQUIRE(!memcmp(answer, text, sizeof text));
  }
  show("disk", disk, sizeof disk);
}

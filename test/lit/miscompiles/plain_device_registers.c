// Device registers must be volatile: plain accesses are paired, and volatile ones never.
// RUN: %cc -O2 -S %s -o - -DQUALIFIER= | grep -w ldp
// RUN: %cc -O2 -S %s -o - -DQUALIFIER=volatile | not grep -wE 'ldp|stp'
unsigned device_registers(QUALIFIER unsigned *bank) {
  unsigned status = bank[100], mask = bank[101], cause = bank[102], level = bank[103];
  bank[104] = status; bank[105] = cause;
  return (status & mask) + (cause & level);
}

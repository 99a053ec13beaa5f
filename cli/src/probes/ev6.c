/* A short loop that the EV6 pass pads, for `dovetail doctor`. */
unsigned long probe(const unsigned char *text) {
  unsigned long hash = 5381;
  while (*text)
    hash = hash * 33 + *text++;
  return hash;
}

# shellcheck shell=bash disable=SC2034
# Flags and checks that the dilution tests share.

options=(-dovetail-enable=dilute '-dovetail-disable=pair-early,rename,slot-order,pair-late,dedupe')
dilute=(-O2 -mllvm "${options[0]}" -mllvm "${options[1]}")
harsh=("${dilute[@]}" -mllvm -dovetail-dilute-granularity=4 -mllvm -dovetail-dilute-max-branches=1)
sliding=(-mllvm -dovetail-dilute-window=sliding)

# dense FILE BYTES MAX [MNEMONICS]: how many aligned regions of the disassembly have over MAX branches.
dense() {
  llvm-objdump -d --no-show-raw-insn "$1" |
    awk -v bytes="$2" -v max="$3" -v branch="^(${4:-b|b[.].*|bl|blr.*|br|bra.*|ret.*|[ct]bn?z})\$" '
      /^Disassembly of section/ { section++ }
      $1 ~ /^[0-9a-f]+:$/ && $2 ~ branch {
        address = 0
        for (i = 1; i < length($1); i++)
          address = 16 * address + index("0123456789abcdef", substr($1, i, 1)) - 1
        dense += ++count[section, sprintf("%.0f", (address - address % bytes))] == max + 1
      }
      END { print dense + 0 }'
}

# diluted STOCK NEW BYTES MAX [MNEMONICS]: the first has dense regions, and the second none.
diluted() {
  local before after
  before=$(dense "$1" "${@:3}") after=$(dense "$2" "${@:3}")
  echo "dense regions: $before in $1, $after in $2"
  ((before > 0 && after == 0))
}

without_padding() {
  sed -E -e 's,[[:space:]]*(//|;).*,,' -e 's/LBB[0-9]+_[0-9]+/LBB/g' -e 's/(catch|dtor)[$][0-9]+/\1/g' "$1" |
    grep -Ev '^[[:space:]]*(nop|[.]?LBB:|[.]p2align[[:space:]]+[0-9]|[.]prefalign.*)?$'
}

# only_nops_added STOCK.s NEW.s: every other instruction and directive is as it was.
only_nops_added() {
  (($(grep -c '^\snop' "$2") > $(grep -c '^\snop' "$1"))) && diff <(without_padding "$1") <(without_padding "$2")
}

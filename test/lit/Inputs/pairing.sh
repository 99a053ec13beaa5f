# shellcheck shell=bash disable=SC2034
# Flags and checks that the tests of the pairing passes share. They write to the current folder.

link=(-static -fuse-ld=lld)

# functions FILE: a line for each function of some assembly or MIR, with its name, its number of
# instructions and its code.
functions() {
  awk '
    function finish() { if (name) print name, count, code; name = code = ""; count = 0 }
    /^name:/ { finish(); name = $2; is_open = 0; next }
    /^_?[a-z][a-z0-9_]*:.*@/ { finish(); name = substr($1, 1, length($1) - 1); is_open = 1; next }
    # Before LLVM 21, the label of a Thumb function has no comment.
    /^[a-z][a-z0-9_]*:$/ && is_thumb { finish(); name = substr($1, 1, length($1) - 1); is_open = 1; next }
    { is_thumb = $1 == ".thumb_func" }
    /^body:/ { is_open = 1; next }
    /^[.][.][.]|-- End function/ { is_open = 0 }
    is_open && NF && $1 !~ /^([.;]|\/\/|bb[.]|liveins:|successors:)/ {
      sub(/ *\/\/.*/, ""); gsub(/killed |dead /, ""); $1 = $1
      count++; code = code "; " $0
    }
    END { finish() }' "$1"
}

# each_function same|shorter|changed BEFORE AFTER: what must hold for every function.
each_function() {
  paste -d '\n' <(functions "$2") <(functions "$3") | awk -v wanted="$1" -v file="$3" '
    NR % 2 { before = $0; count = $2; next }
    wanted == "same" ? $0 != before : wanted == "changed" ? $0 == before : $2 >= count {
      print file ": not " wanted "\n  " before "\n  " $0; failed = 1
    }
    END { exit failed || !NR }'
}

# tempt FILE PASS LLC…: reads each <<hazard|control>> of a MIR file both ways. PASS must leave every
# function alone with its hazard and shorten every one without it. The results are in hazard.mir
# and control.mir. The variables `triple` and `expected` stand in for AArch64 and `shorter`.
tempt() {
  local llc=("${@:3}" -mtriple="${triple-aarch64-linux-gnu}") side=1 name
  for name in hazard control; do
    sed -E "s/<<([^|]*)[|]([^>]*)>>/\\$((side++))/g" "$1" >"$name.in.mir"
    "${llc[@]}" -run-pass=none "$name.in.mir" -o "$name.old.mir"
    "${llc[@]}" -run-pass="tbaa,scoped-noalias-aa,dovetail-$2" "$name.in.mir" -o "$name.mir"
  done
  each_function "${expected-shorter}" control.old.mir control.mir
  each_function same hazard.old.mir hazard.mir
}

# runs_like_stock STOCK PROGRAM: both succeed under qemu and print the same, and the code differs.
runs_like_stock() {
  qemu-aarch64 "$1" >stock.out
  qemu-aarch64 "$2" >dovetail.out
  diff stock.out dovetail.out
  test -s stock.out
  ! cmp -s "$1" "$2"
}

# within_best TABLE: every function on standard input, as `functions` prints it, has at most the
# length that its row of the table calls best, and every row has a function. A fifth column such as
# `19:7,20:7` gives other lengths for those LLVMs.
within_best() {
  awk -v llvm="$DOVETAIL_LLVM" '
    NR == FNR && match($5, llvm ":[0-9]+") { $4 = substr($5, RSTART + 3, RLENGTH - 3) + 0 }
    NR == FNR { if ($1 != "name") best[$1] = $4; next }
    !($1 in best) || $2 > best[$1] { print "longer than " best[$1] ": " $0; failed = 1 }
    { delete best[$1]; seen++ }
    END { for (name in best) { print "missing: " name; failed = 1 }; exit failed || !seen }' "$1" -
}

# rewrites COMMAND…: runs a compiler that was given -dovetail-stats. Prints the pass and the function
# of its rewrites, each combination once, on one line.
rewrites() {
  "$@" 2>&1 | awk '$1 == "dovetail-stats:" && !seen[$2, $5]++ { printf "%s:%s ", $2, $5 } END { print "end" }'
}

# one_file FOLDER: the pairing cases and every-pass.c of that folder as one translation unit.
one_file() {
  local name
  for name in "$1"/cases/*.c; do
    sed -E "s/\b(ext|use|m|v4)\b/$(basename "$name" .c)_\1/g" "$name"
  done
  cat "$1/every-pass.c"
}

# text_bytes OBJECT: the size of its .text section.
text_bytes() {
  llvm-size -A "$1" | awk '$1 == ".text" { print $2 }'
}

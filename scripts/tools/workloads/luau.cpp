// Compiles and runs a script. Luau's errors, those of its parser too, are C++
// exceptions.
#include "lua.h"
#include "luacode.h"
#include "lualib.h"
#include "workload.h"

static const char script[] = R"(
  type Word = {text: string, count: number}
  local words: {Word}, seen = {}, {}
  for text in string.gmatch(prose, "%a+") do
    if not seen[text] then
      seen[text] = {text = text, count = 0}
      table.insert(words, seen[text])
    end
    seen[text].count += 1
  end
  table.sort(words, function(a, b)
    return if a.count == b.count then a.text < b.text else a.count > b.count
  end)
  print(`{#words} words; the commonest is {words[1].text:upper()}`)

  local function descend(depth: number, word: Word): number
    if depth > 0 then return 1 + descend(depth - 1, word) end
    if #word.text % 3 == 0 then error(word) end
    return assert(tonumber(word.text) or word.count % 2 == 0 and word.count)
  end
  local results = coroutine.wrap(function()
    for index, word in words do coroutine.yield(pcall(descend, index % 20, word)) end
  end)
  local bytes, failures = buffer.create(4 * #words), 0
  for index = 1, #words do
    local succeeded, result = results()
    if succeeded then
      buffer.writef32(bytes, 4 * index - 4, math.sqrt(result))
    else
      failures += 1
    end
  end
  local hash = 0
  for at = 0, buffer.len(bytes) - 4, 4 do
    hash = bit32.bxor(bit32.lrotate(hash, 5), buffer.readu32(bytes, at))
  end
  print(string.format("%d failures, hash %08x", failures, hash))
)";

static int load(lua_State *state, size_t length) {
  lua_CompileOptions options = {};
  options.optimizationLevel = 2;
  size_t size;
  char *bytecode = luau_compile(script, length, &options, &size);
  show("bytecode", bytecode, size);
  int status = luau_load(state, "script", bytecode, size, 0);
  free(bytecode);
  return status;
}

int main() {
  static char text[200000];
  fill_with_text(text, sizeof text);
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  lua_pushlstring(state, text, sizeof text);
  lua_setglobal(state, "prose");
  // Most beginnings of the script are syntax errors.
  for (size_t length = 50; length < sizeof script; length += 150)
    if (load(state, length))
      puts(lua_tostring(state, -1));
  REQUIRE(!load(state, sizeof script - 1));
  REQUIRE(!lua_pcall(state, 0, 0, 0));
  lua_close(state);
}

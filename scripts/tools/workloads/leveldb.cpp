// Fills a database in the current folder until it compacts, edits it under a
// snapshot, repairs it, and reads it back.
#include "leveldb/cache.h"
#include "leveldb/db.h"
#include "leveldb/filter_policy.h"
#include "leveldb/write_batch.h"
#include "workload.h"
#include <memory>

using namespace leveldb;
static char text[100000];

static std::string any_key() { return "key" + std::to_string(random_below(8000)); }

static void edit(DB &db) {
  for (int round = 0; round < 1500; round++) {
    WriteBatch batch;
    for (int i = 0; i < 10; i++) {
      std::string key = any_key();
      const char *value = text + random_below(sizeof text - 200);
      random_below(6) ? batch.Put(key, Slice(value, random_below(200))) : batch.Delete(key);
    }
    REQUIRE(db.Write(WriteOptions(), &batch).ok());
  }
}

static void read(DB &db, const ReadOptions &options) {
  std::string all, value;
  std::unique_ptr<Iterator> entry(db.NewIterator(options));
  for (entry->SeekToFirst(); entry->Valid(); entry->Next())
    all += entry->key().ToString() + entry->value().ToString();
  for (entry->SeekToLast(); entry->Valid(); entry->Prev())
    all += entry->key().ToString();
  for (int i = 0; i < 3000; i++)
    all += db.Get(options, any_key(), &value).ok() ? value : "none";
  show("contents", all.data(), all.size());
}

int main() {
  fill_with_text(text, sizeof text);
  Options options;
  options.create_if_missing = options.paranoid_checks = true;
  options.write_buffer_size = 1 << 17;
  options.block_cache = NewLRUCache(1 << 16);
  options.filter_policy = NewBloomFilterPolicy(10);
  DB *db;
  for (int session = 0; session < 2; session++) {
    REQUIRE(DB::Open(options, "database", &db).ok());
    edit(*db);
    ReadOptions earlier;
    earlier.snapshot = db->GetSnapshot();
    edit(*db);
    read(*db, earlier);
    db->ReleaseSnapshot(earlier.snapshot);
    db->CompactRange(nullptr, nullptr);
    read(*db, ReadOptions());
    delete db;
  }
  REQUIRE(RepairDB("database", options).ok());
  REQUIRE(DestroyDB("database", options).ok());
}

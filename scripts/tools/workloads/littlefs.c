// Fills a file system in RAM, edits it until blocks are reused, and reads it
// back after each remount.
#include "lfs.h"
#include "workload.h"

enum { BLOCK = 512, BLOCKS = 256, FOLDERS = 4, FILES = 6 };
static uint8_t flash[BLOCKS][BLOCK];
static char text[8000], buffer[sizeof text];
static lfs_t fs;

static int read_flash(const struct lfs_config *config, lfs_block_t block,
                      lfs_off_t at, void *to, lfs_size_t size) {
  memcpy(to, &flash[block][at], size);
  return 0;
}

static int write_flash(const struct lfs_config *config, lfs_block_t block,
                       lfs_off_t at, const void *from, lfs_size_t size) {
  memcpy(&flash[block][at], from, size);
  return 0;
}

static int erase_flash(const struct lfs_config *config, lfs_block_t block) {
  memset(flash[block], 0xff, BLOCK);
  return 0;
}

static int sync_flash(const struct lfs_config *config) { return 0; }

static const struct lfs_config config = {.read = read_flash,
                                         .prog = write_flash,
                                         .erase = erase_flash,
                                         .sync = sync_flash,
                                         .read_size = 16,
                                         .prog_size = 16,
                                         .block_size = BLOCK,
                                         .block_count = BLOCKS,
                                         .block_cycles = 20,
                                         .cache_size = 64,
                                         .lookahead_size = 16};

static void rewrite(const char *path) {
  lfs_file_t file;
  int size = random_below(1 + random_below(sizeof text)),
      kept = random_below(size + 1);
  REQUIRE(!lfs_file_open(&fs, &file, "new",
                         LFS_O_RDWR | LFS_O_CREAT | LFS_O_TRUNC));
  REQUIRE(lfs_file_write(&fs, &file, text, size) == size);
  REQUIRE(!lfs_file_truncate(&fs, &file, kept));
  REQUIRE(lfs_file_seek(&fs, &file, kept / 2, LFS_SEEK_SET) == kept / 2);
  REQUIRE(lfs_file_write(&fs, &file, text + kept / 2, size - kept / 2) ==
          size - kept / 2);
  REQUIRE(!lfs_file_close(&fs, &file));
  REQUIRE(!lfs_setattr(&fs, "new", 's', &size, sizeof size));
  REQUIRE(!lfs_rename(&fs, "new", path));
}

static void check_folder(const char *name) {
  lfs_dir_t folder;
  struct lfs_info entry;
  REQUIRE(!lfs_dir_open(&fs, &folder, name));
  while (lfs_dir_read(&fs, &folder, &entry) > 0) {
    if (entry.type != LFS_TYPE_REG)
      continue;
    char path[300];
    lfs_file_t file;
    int size;
    sprintf(path, "%s/%s", name, entry.name);
    REQUIRE(lfs_getattr(&fs, path, 's', &size, sizeof size) == sizeof size);
    REQUIRE(!lfs_file_open(&fs, &file, path, LFS_O_RDONLY));
    REQUIRE(lfs_file_read(&fs, &file, buffer, sizeof buffer) == size);
    REQUIRE(!memcmp(buffer, text, size) && !lfs_file_close(&fs, &file));
  }
  REQUIRE(!lfs_dir_close(&fs, &folder));
}

int main(void) {
  char path[20];
  fill_with_text(text, sizeof text);
  REQUIRE(!lfs_format(&fs, &config) && !lfs_mount(&fs, &config));
  for (int folder = 0; folder < FOLDERS; folder++)
    REQUIRE(!lfs_mkdir(&fs, (char[]){'a' + folder, 0}));
  for (int round = 0; round < 5; round++) {
    for (int edit = 0; edit < 30; edit++) {
      int folder = random_below(FOLDERS), file = random_below(FILES);
      sprintf(path, "%c/file%d", 'a' + folder, file);
      if (random_below(5))
        rewrite(path);
      else
        lfs_remove(&fs, path);
    }
    REQUIRE(!lfs_unmount(&fs) && !lfs_mount(&fs, &config));
    for (int folder = 0; folder < FOLDERS; folder++)
      check_folder((char[]){'a' + folder, 0});
    printf("%d blocks in use\n", (int)lfs_fs_size(&fs));
    show("flash", flash, sizeof flash);
  }
}

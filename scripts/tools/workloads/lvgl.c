// Draws a scrolling panel of widgets while a finger wanders over it.
#include "lvgl.h"
#include "workload.h"

enum { WIDTH = 240, HEIGHT = 160 };
static lv_color_t screen[HEIGHT][WIDTH], strip[20 * WIDTH];
static lv_indev_data_t finger;

// Themes and layouts are not linked: the workload styles its own widgets.
void lv_extra_init(void) {}
bool lv_theme_default_is_inited(void) { return true; }
lv_theme_t *lv_theme_default_get(void) { return NULL; }
lv_theme_t *lv_theme_default_init(lv_disp_t *display, lv_color_t primary,
                                  lv_color_t secondary, bool dark,
                                  const lv_font_t *font) {
  return NULL;
}

static void flush(lv_disp_drv_t *driver, const lv_area_t *area,
                  lv_color_t *pixels) {
  int width = lv_area_get_width(area);
  for (int y = area->y1; y <= area->y2; y++, pixels += width)
    memcpy(&screen[y][area->x1], pixels, width * sizeof *pixels);
  lv_disp_flush_ready(driver);
}

static void read_finger(lv_indev_drv_t *driver, lv_indev_data_t *data) {
  *data = finger;
}
static lv_color_t any_colour(void) {
  return lv_color_hex(random_below(1 << 24));
}

static lv_obj_t *place(lv_obj_t *widget, int y, int height) {
  lv_obj_set_size(widget, lv_pct(80), height);
  lv_obj_align(widget, LV_ALIGN_TOP_MID, 0, y);
  lv_part_t parts[] = {LV_PART_MAIN,
                       LV_PART_INDICATOR,
                       LV_PART_KNOB,
                       LV_PART_ITEMS,
                       LV_PART_ITEMS | LV_STATE_PRESSED,
                       LV_PART_SCROLLBAR};
  for (int i = 0; i < 6; i++) {
    lv_obj_set_style_bg_color(widget, any_colour(), parts[i]);
    lv_obj_set_style_bg_opa(widget, random_below(2) ? 255 : 150, parts[i]);
    lv_obj_set_style_radius(widget, random_below(12), parts[i]);
    lv_obj_set_style_border_width(widget, random_below(3), parts[i]);
    lv_obj_set_style_shadow_width(widget, 6 * !random_below(3), parts[i]);
    lv_obj_set_style_arc_width(widget, 6, parts[i]);
    lv_obj_set_style_line_width(widget, 3, parts[i]);
  }
  return widget;
}

int main(void) {
  static lv_disp_draw_buf_t buffer;
  static lv_disp_drv_t display;
  static lv_indev_drv_t touch;
  lv_init();
  lv_disp_draw_buf_init(&buffer, strip, NULL, sizeof strip / sizeof *strip);
  lv_disp_drv_init(&display);
  display.hor_res = WIDTH, display.ver_res = HEIGHT;
  display.draw_buf = &buffer, display.flush_cb = flush;
  REQUIRE(lv_disp_drv_register(&display));
  lv_indev_drv_init(&touch);
  touch.type = LV_INDEV_TYPE_POINTER, touch.read_cb = read_finger;
  REQUIRE(lv_indev_drv_register(&touch));

  static char text[150];
  static const lv_point_t points[] = {{0, 0}, {50, 25}, {90, 5}, {150, 5}};
  fill_with_text(text, sizeof text - 1);
  lv_obj_t *panel = place(lv_obj_create(lv_scr_act()), 0, HEIGHT);
  lv_obj_t *slider = place(lv_slider_create(panel), 10, 16);
  lv_obj_t *bar = place(lv_bar_create(panel), 36, 12);
  lv_obj_t *keys = place(lv_btnmatrix_create(panel), 56, 50);
  lv_label_set_text(place(lv_label_create(panel), 110, 70), text);
  lv_arc_set_value(place(lv_arc_create(panel), 185, 60), 60);
  lv_line_set_points(place(lv_line_create(panel), 250, 30), points, 4);

  for (int stroke = 0; stroke < 12; stroke++) {
    finger.point = (lv_point_t){50 + random_below(140), 10 + random_below(130)};
    lv_bar_set_value(bar, random_below(100), LV_ANIM_OFF);
    for (int step = 0; step < 8; step++) {
      finger.state =
          step < 5 ? LV_INDEV_STATE_PRESSED : LV_INDEV_STATE_RELEASED;
      finger.point.y += stroke % 3 == 2 ? 0 : stroke % 3 ? 2 : -2 * step;
      finger.point.x += 3;
      lv_tick_inc(40);
      lv_timer_handler();
    }
    printf("slider %d, key %d, scrolled %d; ", (int)lv_slider_get_value(slider),
           lv_btnmatrix_get_selected_btn(keys), lv_obj_get_scroll_y(panel));
    show("screen", screen, sizeof screen);
  }
}

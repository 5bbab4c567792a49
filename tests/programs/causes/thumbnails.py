"""Cause: bottleneck-stage, in blur. One thread blurs all images; the fix starts two."""
import io
import queue
import sys
import threading

from PIL import Image, ImageFilter

stored = io.BytesIO()
Image.effect_mandelbrot((1200, 900), (-2, -1, 1, 1), 50).convert("RGB").save(stored, "JPEG")
decoded, blurred = queue.Queue(4), queue.Queue(4)
COUNT, BLURRERS = 120, 2 if sys.argv[1:] else 1


def decode():
    for _ in range(COUNT):
        decoded.put(Image.open(io.BytesIO(stored.getvalue())).convert("RGB"))


def blur():
    for _ in range(COUNT // BLURRERS):
        blurred.put(decoded.get().filter(ImageFilter.GaussianBlur(6)).reduce(8))


for stage in [decode] + [blur] * BLURRERS:
    threading.Thread(target=stage).start()
for _ in range(COUNT):
    blurred.get().save(io.BytesIO(), "PNG")

"""Works a running program from outside: real key events through the X server, and its real pixels."""

import os
import subprocess
from contextlib import contextmanager, suppress

from Xlib import XK, X, display, error
from Xlib.ext import xtest

from tests.support.waiting import wait

_NAMES = {"ctrl": "Control_L", "shift": "Shift_L", "alt": "Alt_L"}


def _symbol(character):
    return ord(character) | (0 if character.isascii() else 0x1000000)


class Desktop:
    def __init__(self):
        self._x = display.Display()
        self._root = self._x.screen().root

    @contextmanager
    def running(self, command, env, **options):
        wanted = {"DISPLAY": os.environ["DISPLAY"], "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring"}
        with subprocess.Popen(command, env=wanted | env, start_new_session=True, **options) as process:
            try:
                yield process
            finally:
                process.terminate()

    def find(self, words):
        """A window on screen with these words in its title."""
        for window in self._root.query_tree().children:
            with suppress(error.XError):
                title = window.get_full_text_property(self._x.get_atom("_NET_WM_NAME")) or ""
                if words in title and window.get_attributes().map_state == X.IsViewable:
                    return window
        return None

    def focus(self, words):
        window = wait(lambda: self.find(words))
        window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self._x.sync()
        return window

    def resize(self, words, width, height):
        self.find(words).configure(width=width, height=height)
        self._x.sync()

    def pixels(self, x, y, width, height):
        """Four bytes to a pixel: blue, green, red and one unused."""
        return self._root.get_image(x, y, width, height, X.ZPixmap, 0xFFFFFFFF).data

    def press(self, *chords):
        for chord in chords:
            self._chord([XK.string_to_keysym(_NAMES.get(name, name)) for name in chord.split("+")])

    def learn(self, characters):
        """Puts them on keys that no keyboard here has, so that they can be typed."""
        self._x.change_keyboard_mapping(200, [(_symbol(character),) * 2 for character in characters])
        self._x._update_keymap(200, len(characters))

    def click(self, x, y, button=X.Button1):
        xtest.fake_input(self._x, X.MotionNotify, x=x, y=y)
        for kind in (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(self._x, kind, button)
        self._x.sync()

    def wheel(self, x, y):
        """One notch up."""
        self.click(x, y, X.Button4)

    def type(self, text):
        for symbol in map(_symbol, text):
            is_shifted = self._x.keycode_to_keysym(self._x.keysym_to_keycode(symbol), 0) != symbol
            self._chord([XK.XK_Shift_L] * is_shifted + [symbol])

    def _chord(self, symbols):
        codes = [self._x.keysym_to_keycode(symbol) for symbol in symbols]
        for kind, order in ((X.KeyPress, codes), (X.KeyRelease, codes[::-1])):
            for code in order:
                xtest.fake_input(self._x, kind, code)
        self._x.sync()

"""Keeps a board's watchdog fed while its program is stopped.

A watchdog cannot be turned off, and it outlives a soft reset. A timer's callback runs while the
board waits at the REPL, runs a script or serves as the agent, so one timer covers them all.
"""

# Names what the stopped program has left running. A watchdog that is only in a function's local
# variable shows once it has reset the board.
FIND = """import sys
k=[type(v).__name__ for m in [globals()]+[getattr(m,'__dict__',{}) for m in sys.modules.values()]
 for v in list(m.values())]
k=[n for n in ('WDT','Timer') if n in k]+['unmarked']*('_qceptron' not in globals())
try:
 import machine
 k+=['reset']*(machine.reset_cause()==machine.WDT_RESET)
except Exception:pass
"""
# 8 s is nearly the longest that a Pico allows. An esp8266 takes no timeout, and an ESP32 has no
# virtual timers.
FEED = """import machine as m,sys
_w=m.WDT() if sys.platform=='esp8266' else m.WDT(timeout=8000)
_w.feed()
_t=m.Timer(0 if sys.platform=='esp32' else -1)
_t.init(period=500,callback=lambda t,f=_w.feed:f())
"""
# Each visit ends by setting this, so the next one can tell that the board has started afresh.
MARK = "_qceptron=1"
HARD_RESET = "import machine\nmachine.reset()"

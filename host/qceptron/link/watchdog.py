"""Keeps a board's watchdog fed while its program is stopped.

A watchdog cannot be turned off, and it outlives a soft reset. A timer's callback runs while the
board waits at the REPL, runs a script or serves as the agent, so one timer covers them all.
"""

# Whether a module holds a watchdog, and whether one has reset the board since our last job, which
# left `_q`. An esp8266 has no name for the cause that its watchdog gives, which is 3.
FIND = """import sys,__main__
_=[any(type(v).__name__=='WDT' for m in [__main__]+list(sys.modules.values())
 for v in list(getattr(m,'__dict__',{}).values())),False]
try:
 import machine as m
 cause=3 if sys.platform=='esp8266' else m.WDT_RESET
 _[1]=m.reset_cause()==cause and not hasattr(__main__,'_q')
except Exception:pass
_=tuple(_)"""
# 8 s is nearly the longest that a Pico allows. An esp8266 takes no timeout, and an ESP32 has no
# virtual timers. A timer that nothing refers to may be collected.
FEED = """import machine as m,sys,__main__
w=m.WDT() if sys.platform=='esp8266' else m.WDT(timeout=8000)
w.feed()
t=__main__._feeder=m.Timer(0 if sys.platform=='esp32' else -1)
t.init(period=500,callback=lambda t:w.feed())"""
HARD_RESET = "__import__('machine').reset()"

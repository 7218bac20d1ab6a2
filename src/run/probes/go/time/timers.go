package time

import "runtime"

func chaosTimer(d Duration) { runtime.ChaosTimer(int64(d)) }

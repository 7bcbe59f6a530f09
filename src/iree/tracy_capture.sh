#!/bin/sh
# usage: tracy_capture.sh TOOL FILE PORT ISOLATED CONNECT WORK EXIT PROGRAM...
# Both Tracy ends wait for ever by themselves, so each phase gets a deadline, in twentieths of a second.
tool=$1 file=$2 port=$3 isolated=$4 connect=$5 work=$6 leave=$7
shift 7
give_up() { echo "capture failed: $1" >&2; kill "$program" "$capture" 2>/dev/null; exit 99; }
runs() { kill -0 "$1" 2>/dev/null; }
both_run() { runs "$program" && runs "$capture"; }
one_runs() { runs "$program" || runs "$capture"; }
unconnected() { both_run && ! grep -q ":$(printf %04X "$port") [0-9A-F:]* 01 " /proc/net/tcp; }
within() { left=$1; while "$2"; do [ $((left -= 1)) -gt 0 ] || give_up "$3"; sleep 0.05; done; }
[ "$isolated" = no ] || [ "$(wc -l </proc/net/route)" -le 1 ] || give_up "the traced program could reach a network; give its container none"
export TRACY_PORT="$port" TRACY_NO_EXIT=1 TRACY_ONLY_LOCALHOST=1 TRACY_ONLY_IPV4=1 TRACY_NO_SYS_TRACE=1 TRACY_NO_INVARIANT_CHECK=1
"$tool" -f -o "$file" -a 127.0.0.1 -p "$port" >&2 & capture=$!
"$@" & program=$!
within "$connect" unconnected "the capture tool did not connect in time"
within "$work" both_run "the traced program made no progress; if it is only slow, raise --run-timeout"
if runs "$program"; then first=$capture last=$program; else first=$program last=$capture; fi
finish() { wait "$1"; code=$?; [ $code = 0 ] && return; [ "$1" = "$program" ] || give_up "the capture tool exited with code $code"; kill "$capture" 2>/dev/null; exit $code; }
finish "$first"
within "$leave" one_runs "the capture did not finish after the program's work"
finish "$last"

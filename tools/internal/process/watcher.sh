# Each line of input lists the sessions of reins' running commands. The input ends when reins does.
while read -r line; do sessions=$line; done
[ -n "$sessions" ] || exit 0

for session in $sessions; do kill -9 "-$session"; done

# Where there is a /proc, it shows the further groups of each session.
for stat in /proc/[0-9]*/stat; do
	read -r line <"$stat" || continue
	set -- ${line##*) } # state, parent, group, session
	case " $sessions " in *" $4 "*) kill -9 "-$3" ;; esac
done

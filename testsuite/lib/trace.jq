# Words for claims about a timeline. Each takes the whole of it.

include "report";

def ns: . * 1000 | round;

# Slices and the ends of arrows, with their times as whole nanoseconds.
def events($phase):
	.traceEvents[] | select(.ph == $phase) | .from = (.ts | ns) | .to = .from + (.dur // 0 | ns);

def names($what): [.traceEvents[] | select(.name == "\($what)_name") | .args.name];

# Every slice, with `inside`: the names of those around it, as a viewer stacks them.
def stacked:
	[events("X")] | group_by(.tid)[] | sort_by(.from, -.to)
	| foreach .[] as $slice ([]; map(select(.to > $slice.from)) + [$slice];
		$slice + {inside: (.[:-1] | map(.name)), fits: all(.to >= $slice.to)});

def slices_nest: [stacked | select(.fits | not)] | claim("slices that stick out"; length == 0);

# Each flight, with the `slices` and the ends of `arrows` that follow it on its row.
def flights:
	[events("X", "s", "f")] | group_by(.tid)[] | sort_by(.from, .cat != "flight")
	| (map(.cat) | indices("flight") + [length]) as $starts
	| range($starts | length - 1) as $nth
	| .[$starts[$nth]:$starts[$nth + 1]]
	| .[0] + {slices: (.[1:] | map(select(.ph == "X"))), arrows: map(select(.cat == "arrow"))};

def time_in($name): sum(.slices[] | select(.name == $name) | .to - .from);

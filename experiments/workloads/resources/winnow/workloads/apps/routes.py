"""Shortest routes over a generated road map. Python 2, with no imports, so it needs only Jython's jar."""


class Random(object):
    def __init__(self, seed):
        self.state = seed

    def below(self, bound):
        self.state = self.state * 48271 % 2147483647
        return int(self.state % bound)


class Town(object):
    def __init__(self, number):
        self.name = "town-%05d" % number
        self.roads = []


class PairingHeap(object):
    """A priority queue whose nodes are (item, children) tuples."""

    def __init__(self):
        self.root = None

    @staticmethod
    def meld(a, b):
        if a is None or b is None:
            return a or b
        if b[0] < a[0]:
            a, b = b, a
        a[1].append(b)
        return a

    def push(self, item):
        self.root = self.meld(self.root, (item, []))

    def drain(self):
        while self.root:
            item, children = self.root
            pairs = [self.meld(a, b) for a, b in zip(children[::2], children[1::2] + [None])]
            self.root = None
            for pair in reversed(pairs):
                self.root = self.meld(self.root, pair)
            yield item


def distances(towns, origin):
    settled = {}
    frontier = PairingHeap()
    frontier.push((0, origin))
    for distance, name in frontier.drain():
        if name not in settled:
            settled[name] = distance
            for length, neighbour in towns[name].roads:
                if neighbour.name not in settled:
                    frontier.push((distance + length, neighbour.name))
    return settled


def run(size, searches):
    random = Random(size)
    towns = [Town(number) for number in range(size)]
    for town in towns:
        town.roads = [(1 + random.below(99), towns[random.below(size)]) for _ in range(4)]
    by_name = dict((town.name, town) for town in towns)
    lines = []
    for _ in range(searches):
        found = distances(by_name, towns[random.below(size)].name)
        farthest = sorted(found.items(), key=lambda entry: (-entry[1], entry[0]))[:3]
        lines.append("%d %d %s" % (len(found), sum(found.values()), ",".join(name.upper() for name, _ in farthest)))
    return "\n".join(lines)

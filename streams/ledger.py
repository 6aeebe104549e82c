"""What a publisher has sent that no worker has vouched for yet. It owns no socket or clock.

A worker's answer vouches for what was sent before the question only if that worker's session was
there all along. So a worker is trusted from one answer until the next doubt, and what it was sent
while in doubt is sent again.
"""

from itertools import takewhile

from streams.bus import Message
from streams.scope import Scope


class Ledger:
    def __init__(self) -> None:
        # By number, in order. A message that is sent again gets a new one.
        self.held: dict[int, Message] = {}
        self.count = 0
        # The games of each worker that has ever answered.
        self.known: set[Scope] = set()
        self.trusted: set[Scope] = set()

    def add(self, message: Message) -> int:
        self.count += 1
        self.held[self.count] = message
        return self.count

    def take_all(self) -> list[Message]:
        held, self.held = self.held, {}
        return list(held.values())

    def answered(self, scope: Scope, count: int, vouches: bool) -> list[Message]:
        """A worker has answered a question put after `count` messages. Returns what to resend."""
        before = takewhile(lambda number: number <= count, self.held)
        covered = [number for number in before if scope.covers(self.held[number].topic)]
        if scope in self.trusted:
            for number in covered if vouches else ():
                del self.held[number]
            return []
        self.known.add(scope)
        self.trusted.add(scope)
        again = [n for n, each in self.held.items() if scope.covers(each.topic)] if covered else []
        return [self.held.pop(number) for number in again]

    def drop_unwanted(self, up_to: int) -> list[Message]:
        """Messages for a game that no worker has ever taken must not hold up the others."""
        unwanted = [
            number
            for number, message in self.held.items()
            if number <= up_to and not any(scope.covers(message.topic) for scope in self.known)
        ]
        return [self.held.pop(number) for number in unwanted]

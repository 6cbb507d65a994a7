"""Why a service gave no answer. None of these quotes a URL or a server's words.

MarketError
├── HungUp         the node closed its socket, as the public one does every 10 to 30 s
├── NotFound       the service does not know this coin or pool, or not yet
└── RateLimited    ask again later
"""

from dexterm.errors import DextermError


class MarketError(DextermError):
    pass


class HungUp(MarketError):
    pass


class NotFound(MarketError):
    pass


class RateLimited(MarketError):
    pass

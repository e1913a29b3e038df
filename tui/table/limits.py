"""The fixed limits and timeouts of a table."""

MAX_SPECTATORS = 10  # members without a seat
MAX_NAME_LENGTH = 16
MAX_CHAT_LENGTH = 120
MAX_CHAT_HISTORY = 50
MAX_CHAT_BURST, CHAT_WINDOW_SECONDS = 5, 10  # chat lines, pings and name changes of one member
MAX_COMMENTS = 5  # by one player on one fight
MAX_MESSAGE_BYTES = 4 << 20
TAKEOVER_SECONDS = 20  # without a message from a member, after which a policy plays their seats
HEARTBEAT_INTERVAL_SECONDS = 2
PROMPT_TIMEOUTS, DEFAULT_PROMPT_TIMEOUT = (5, 10, 20, 30, 60, 120), 20  # in seconds
IDLE_TIMEOUT_COUNT = 2  # consecutive timeouts after which a player gets the shortest timers
TURN_TIMEOUTS, DEFAULT_TURN_TIMEOUT = (30, 60, 120, 300, 0), 120  # in seconds; 0 disables it

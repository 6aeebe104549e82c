"""The names of what a side can do in a game, as the two rating papers use them."""

# The inputs of Rush versus Pass.
YARDAGE = ("rush_yards", "pass_yards", "yards_per_rush", "yards_per_pass")
INPUTS = ("score", *YARDAGE)

TURNOVER_RATE = "non_scoring_turnovers_per_possession"
# What the complementary paper rates, and the feature that it finally adjusts each for. A margin is
# net of what the other side's defence made on the same possessions.
FEATURE_OF_RESPONSE = {
    "points": TURNOVER_RATE,
    "yards": "yards_per_play",
    "touchdowns": TURNOVER_RATE,
    "points_margin": TURNOVER_RATE,
    "yards_margin": "yards_per_play",
    "touchdowns_margin": TURNOVER_RATE,
}
RESPONSES = tuple(FEATURE_OF_RESPONSE)

# Each candidate describes one side's possessions, so its sacks are those that it suffered.
EFFICIENCY = (
    *("completion_percent", "first_downs_per_play", "third_down_percent", "yards_per_play"),
    *("blocked_kick_rate", "tackles_per_play", "tackles_for_loss_per_play", "hurries_per_pass"),
    *("sacks_per_pass", "passes_defended_per_pass", "forced_fumbles_per_play"),
    *("punts_per_possession", TURNOVER_RATE, "points_per_possession"),
    "defensive_touchdowns_per_possession",
)
UNRESTRICTED = (
    *("first_downs", "completions", "incompletions", "completion_percent", "pass_yards"),
    *("yards_per_pass", "rushes", "rush_yards", "yards_per_rush", "field_goals"),
    *("missed_field_goals", "missed_extra_points", "third_downs_made", "third_down_percent"),
    *("third_downs_failed", "fourth_downs_made", "fourth_downs_failed", "red_zone_touchdowns"),
    *("red_zone_field_goals", "punts", "return_touchdowns", "return_yards", "returns", "safeties"),
    *("hurries", "blocked_kicks", "tackles", "tackles_for_loss", "sacks", "passes_defended"),
    *("forced_fumbles", "points", "defensive_touchdowns", "defensive_yards"),
    "non_scoring_turnovers",
)
CANDIDATES = {"efficiency": EFFICIENCY, "unrestricted": UNRESTRICTED}
FEATURES = tuple(dict.fromkeys((*EFFICIENCY, *UNRESTRICTED)))
# The paper's choice for points among the unrestricted candidates.
UNRESTRICTED_CHOICE = (
    *("rushes", "incompletions", "returns", "return_yards"),
    "non_scoring_turnovers",
)

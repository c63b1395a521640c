"""From views to dialogs. Others import from here, from `simulator.language` and from `simulator.planning`."""

from simulator.dialog.assistant import MOST_OPTIONS, Reply
from simulator.dialog.catalog_api import CatalogApi
from simulator.dialog.live import ENDS_GOAL, JudgedReply, Judgement, LiveShopper
from simulator.dialog.live_replies import LiveReplies
from simulator.dialog.replay import replay
from simulator.dialog.searching import updated
from simulator.dialog.shopper import GOAL_OF, Visit
from simulator.dialog.user_goal import UserGoal, look_wrong
from simulator.draws import weighted_order
from simulator.generator import Simulator
from simulator.perception.appearance import Appearance
from simulator.perception.scene import FEWEST_PLAIN_OBJECTS, can_talk_about
from simulator.perception.sights import resembles
from simulator.perception.statistics import CatalogStatistics
from simulator.perception.views import is_noticeable, is_plain
from simulator.reference.common_ground import CommonGround
from simulator.reference.resolver import is_clear, resolve
from simulator.settings import NOTHING_HIDDEN, DialogSettings
from simulator.twins import Fork, forks

"""The alarm test: a detector beside random alarms, and beside itself on copies without drift."""

from kappaplus.report.alarms.page import alarm_page, alarm_section, alarm_summary
from kappaplus.report.alarms.tables import alarm_table
from kappaplus.report.alarms.wording import alarm_sentence

__all__ = ["alarm_page", "alarm_section", "alarm_sentence", "alarm_summary", "alarm_table"]

"""Another name for `AskedPath`."""

from contextcap.breakdown.asked_path import AskedPath

Subject = AskedPath

"""`python -m job_scheduler COUNT SHARE_OF_TYPE_2` prints finished jobs for `/labels`."""

import json
import random
import sys

from job_scheduler.jobs import finished_jobs

print(json.dumps({"rows": finished_jobs(int(sys.argv[1]), float(sys.argv[2]), seed=random.getrandbits(32))}))

"""Asks the carrier where a parcel is.

It fails as it starts, on purpose. To see why: importtrace doctor -- python scripts/track.py --help
"""

import argparse

import requests

parser = argparse.ArgumentParser(description="Ask the carrier where a parcel is.")
parser.add_argument("carrier", help="the address of the carrier's API")
parser.add_argument("tracking_code")
options = parser.parse_args()

response = requests.get(f"{options.carrier}/parcels/{options.tracking_code}", timeout=10)
response.raise_for_status()
print(response.json()["status"])

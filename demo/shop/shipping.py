"""Books parcels with the carrier."""

import requests

from shop.orders import Order


def book_parcel(order: Order, carrier: str) -> str:
    parcel = {"reference": order.number, "recipient": order.customer}
    response = requests.post(f"{carrier}/parcels", json=parcel, timeout=10)
    response.raise_for_status()
    return response.json()["tracking_code"]

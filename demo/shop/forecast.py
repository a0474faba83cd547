"""Estimates demand from past orders."""

import pandas as pd

from shop.orders import Order


def weekly_demand(orders: list[Order]) -> str:
    table = pd.DataFrame(orders)
    table["week"] = pd.to_datetime(table.day).dt.to_period("W")
    sold = table.pivot_table("quantity", "week", "product", aggfunc="sum", fill_value=0)
    return sold.mean().round().astype(int).to_string(header=False)

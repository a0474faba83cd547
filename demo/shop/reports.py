"""Sales figures."""

import pandas as pd

from shop.orders import Order


def revenue_by_product(orders: list[Order]) -> str:
    table = pd.DataFrame(orders)
    revenue = (table.quantity * table.price).groupby(table["product"]).sum()
    return revenue.sort_values(ascending=False).to_string(header=False)

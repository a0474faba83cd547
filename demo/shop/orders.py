"""Reads the order book."""

import csv
from dataclasses import dataclass

import click


@dataclass
class Order:
    number: int
    day: str
    customer: str
    product: str
    quantity: int
    price: float
    shipped: bool


def load_orders() -> list[Order]:
    with open("orders.csv", newline="", encoding="utf-8") as file:
        _header, *rows = csv.reader(file)
    return [
        Order(int(number), day, customer, product, int(quantity), float(price), shipped == "yes")
        for number, day, customer, product, quantity, price, shipped in rows
    ]


def find_order(number: int) -> Order:
    for order in load_orders():
        if order.number == number:
            return order
    raise click.ClickException(f"there is no order {number}")

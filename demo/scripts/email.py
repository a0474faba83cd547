"""Prints the email that tells a customer that a parcel is on its way."""

import sys

if __name__ == "__main__":
    customer, tracking_code = sys.argv[1:]
    print(f"Dear {customer},\n\nYour tea is on its way. Its tracking code is {tracking_code}.")

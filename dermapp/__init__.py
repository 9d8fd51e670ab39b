"""dermapp"""

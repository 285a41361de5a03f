import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.ArgumentMatchers.anyLong;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.never;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import java.time.Instant;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.ArgumentCaptor;

/** Mocks a final class and two interfaces, one of them the library's, and spies on a real object. */
class OrdersTest {
    final Orders.Payments payments = mock(Orders.Payments.class);
    final Orders.Stock stock = mock(Orders.Stock.class);
    @SuppressWarnings("unchecked")
    final Supplier<Instant> clock = mock(Supplier.class);
    final Orders.Prices prices = spy(new Orders.Prices());
    final Orders orders = new Orders(payments, stock, prices, clock);

    @BeforeEach
    void openShop() {
        when(clock.get()).thenReturn(Instant.EPOCH);
        when(stock.available(anyString())).thenReturn(50);
        when(payments.charge(anyString(), anyLong())).thenReturn(true);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5, 8, 13, 21, 34})
    void chargesForEachItem(int count) {
        assertEquals(Instant.EPOCH, orders.place("ann", "tea", count));
        verify(payments).charge("ann", 300L * count);
        verify(stock).take("tea", count);
    }

    @Test
    void chargesTheListedPrice() {
        doReturn(1L).when(prices).of("cake");
        orders.place("bob", "cake", 4);
        ArgumentCaptor<Long> cents = ArgumentCaptor.forClass(Long.class);
        verify(payments).charge(anyString(), cents.capture());
        assertEquals(4L, cents.getValue());
    }

    @Test
    void chargesNothingIfOutOfStock() {
        assertThrows(IllegalStateException.class, () -> orders.place("ann", "tea", 51));
        verify(payments, never()).charge(anyString(), anyLong());
    }

    @Test
    void keepsStockIfUnpaid() {
        when(payments.charge("cy", 300)).thenReturn(false);
        assertThrows(IllegalStateException.class, () -> orders.place("cy", "tea", 1));
        verify(stock, never()).take("tea", 1);
    }
}
